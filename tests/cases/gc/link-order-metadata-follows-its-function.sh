# Link-order metadata lives and dies with the code it describes and is laid out in the order of that code.
{
  for f in one dead two; do printf '.section .text.%s,"ax",%%progbits\n.globl %s\n%s: ret\n' $f $f $f; done
  for f in two dead one; do printf '.section sites,"awo",%%progbits,%s\n.balign 8\n.quad %s\n' $f $f; done
  echo '.section .note.GNU-stack,"",%progbits'
} > code.s
cat > main.c <<'EOF'
void one(void), two(void);
extern char *__start_sites[], *__stop_sites[];
int main(void) {
  char **site = __start_sites;
  one(), two();
  assert(__stop_sites - site == 2);
  assert(site[0] < site[1]);
  assert((site[0] == (char *)one && site[1] == (char *)two) || (site[0] == (char *)two && site[1] == (char *)one));
}
EOF
$CC main.c code.s -Wl,--gc-sections,-z,start-stop-gc -o prog
run ./prog
