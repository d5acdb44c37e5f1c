# The large model reaches everything through 64-bit offsets from the GOT.
echo 'static int own = 1; int open_v = 2; static int f(void) { return own; } int g(void) { return f() + open_v + (fputs("", stdout) < 0); }' >lib.c
echo 'int g(void); int main(void) { return g() != 3; }' >main.c
works_in_every_kind -mcmodel=large main.c lib.c
for flags in -fplt -fno-plt; do
  $CC -mcmodel=large -fPIC $flags -shared lib.c -o liblarge.so
  works -mcmodel=large -fPIC main.c liblarge.so
done
