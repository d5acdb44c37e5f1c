# The longer thread-local access sequences of the large code model are rewritten whole or left alone, never half patched.
cat > use.c <<'EOF'
__thread int wide = 50;
static __thread int a = 6, b;
void step(void) { a++; b += 100; }
int sum(void) { return wide + a + b; }
EOF
echo 'void step(void); int sum(void); int main(void) { step(); return sum() != 157; }' > main.c
$CC -O2 -fPIC -mcmodel=large -c use.c
$CC main.c use.o -o prog
run ./prog
