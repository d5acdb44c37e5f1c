# Loads, calls and tail calls through the GOT become direct when the target is in the output, unless --no-relax.
object code.s '.globl probe; .type probe, @function
probe: mov value@GOTPCREL(%rip), %r9; mov (%r9), %edi; push %rax; call *twice@GOTPCREL(%rip); pop %rcx
mov %eax, %edi; jmp *twice@GOTPCREL(%rip); .size probe, . - probe'
object main.c 'int value = 5, probe(void); int twice(int n) { return 2 * n; } int main(void) { return probe() != 20; }'
for kind in -no-pie -pie -static-pie; do
  works $kind main.o code.o
  lacks '\*|mov +.*\(%rip\)' code_of probe prog
done
works main.o code.o -Wl,--no-relax
has 'call +\*' code_of probe prog
