# Entries in .ctors and .dtors run, back to front for .ctors, and their inverted priorities interleave with .init_array ones.
cat > main.c <<'EOF'
#define SAY(x) static void x(void) { printf(#x); }
#define LIST(name, where) __attribute__((used, aligned(8), section(where))) static void (*name[])(void)
SAY(a) SAY(b) SAY(c) SAY(d) SAY(e) SAY(y) SAY(z)
LIST(plain, ".ctors") = {e, d};
LIST(late, ".init_array.00400") = {c};
LIST(middle, ".ctors.65235") = {b};
LIST(early, ".init_array.00200") = {a};
LIST(ending, ".dtors") = {y, z};
int main(void) { printf("-"); }
EOF
$CC main.c -o prog
run ./prog | tee got
test "$(cat got)" = abcde-yz
