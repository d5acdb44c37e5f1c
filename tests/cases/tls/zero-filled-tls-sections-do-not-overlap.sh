# Zero-filled thread-local sections of different names each get their own storage.
cat > vars.s <<'EOF'
  .globl left, right
  .section .tbss,"awT",%nobits
left: .zero 5000
  .section .scratch_tls,"awT",%nobits
  .balign 64
right: .zero 5000
  .section .note.GNU-stack,"",%progbits
EOF
cat > main.c <<'EOF'
extern __thread char left[5000], right[5000];
int started;
__attribute__((constructor)) static void start(void) { started = 1; }
int main(void) {
  char *all[] = {left, right};
  for (int i = 0; i < 2; i++) { assert(!all[i][0] && !all[i][4999]); memset(all[i], i + 1, 5000); }
  for (int i = 0; i < 2; i++) assert(all[i][0] == i + 1 && all[i][4999] == i + 1);
  assert(started);
}
EOF
$CC main.c vars.s -o prog
run ./prog
