# Under --as-needed a library is not recorded for a weak reference, nor when only a library that already records it uses it.
echo 'int extra(void) { return 1; }' > extra.c
echo 'EXTRA_1 { global: extra; };' > extra.map
echo 'int low(void) { return 5; }' > low.c
echo 'int low(void); int high(void) { return low() + 1; }' > high.c
cat > main.c <<'EOF'
__attribute__((weak)) int extra(void);
int high(void);
int main(void) { return extra ? 1 : high() != 6; }
EOF
$CC -fPIC -shared extra.c -Wl,--version-script=extra.map,-soname,libextra.so -o libextra.so
$CC -fPIC -shared low.c -Wl,-soname,liblow.so -o liblow.so
$CC -fPIC -shared high.c -L. -llow -Wl,-soname,libhigh.so -o libhigh.so
$CC -fPIC main.c -L. -Wl,--as-needed -lextra -lhigh -llow -o prog
readelf -d prog | grep NEEDED | tee needed
if grep -qE 'libextra|liblow' needed; then exit 1; fi
rm libextra.so
run ./prog
