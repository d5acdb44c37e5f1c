# Under --as-needed a library stays when another library uses it without recording that dependency itself.
echo 'int low(void) { return 5; }' > low.c
echo 'int low(void); int high(void) { return low() + 1; }' > high.c
echo 'int high(void); int main(void) { return high() != 6; }' > main.c
$CC -fPIC -shared low.c -Wl,-soname,liblow.so -o liblow.so
$CC -fPIC -shared high.c -Wl,-soname,libhigh.so -o libhigh.so
$CC main.c -L. -Wl,--as-needed -lhigh -llow -o prog
run ./prog
