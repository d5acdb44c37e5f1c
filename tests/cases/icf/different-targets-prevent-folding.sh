# Equal bytes differ if their relocations lead to different functions, variables, offsets or strings.
cat >main.c <<'EOF'
int u = 1, v = 1, pair[2] = {3, 4};
#define F __attribute__((noipa))
F int one(void) { return 1; } F int two(void) { return 2; }
F int call_one(void) { return one() + 1; } F int call_two(void) { return two() + 1; }
F int *get_u(void) { return &u; } F int *get_v(void) { return &v; }
F int *first(void) { return pair; } F int *second(void) { return pair + 1; }
F const char *yes(void) { return "yes"; } F const char *no(void) { return "no"; }
F int lower(int c) { return putchar(c) + 1; } F int other(int c) { return putchar_unlocked(c) + 1; }
int main(void) {
  assert(call_one() == 2 && call_two() == 3 && get_u() != get_v() && *first() == 3 && *second() == 4);
  assert(*yes() == 'y' && *no() == 'n' && AT(lower) != AT(other));
}
EOF
works -O1 -fno-inline -ffunction-sections -fdata-sections main.c -Wl,--icf=all
