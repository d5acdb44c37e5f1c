# A library's resolver can call an imported function under lazy binding, so it runs only after the PLT slots are usable.
echo 'int cpu_class(void) { return 2; }' > cpu.c
cat > lib.c <<'EOF'
int cpu_class(void);
static int plain(void) { return 1; }
static int fancy(void) { return 2; }
static void *choose(void) { return cpu_class() == 2 ? fancy : plain; }
static int kernel(void) __attribute__((ifunc("choose")));
int run_kernel(void) { return kernel(); }
EOF
echo 'int run_kernel(void); int main(void) { return run_kernel() != 2; }' > main.c
$CC -fPIC -shared cpu.c -Wl,-soname,libcpu.so -o libcpu.so
$CC -fPIC -shared lib.c libcpu.so -Wl,-z,lazy,-soname,libkernel.so -o libkernel.so
$CC main.c libkernel.so libcpu.so -o prog
run ./prog
