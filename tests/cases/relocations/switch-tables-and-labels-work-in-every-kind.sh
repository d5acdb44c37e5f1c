# Jump tables and computed gotos refer to code from read-only and relocated data.
cat >main.c <<'EOF'
volatile int sink;
__attribute__((noinline)) int pick(int n) {
  static void *const labels[] = {&&even, &&odd};
  switch (n) { case 0: sink = 3; case 1: sink += 5; break; case 2: sink *= 7; case 3: sink--; break; case 4: sink ^= 9; case 5: sink++; }
  goto *labels[n & 1];
even: return sink;
odd: return -sink;
}
int main(void) { assert(pick(0) == 8 && pick(2) == 55 && pick(5) == -56); }
EOF
works_in_every_kind -O2 main.c
