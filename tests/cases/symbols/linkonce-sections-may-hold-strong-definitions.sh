# Copies of a .gnu.linkonce section are not duplicates, and the first counts.
object a.s '.section .gnu.linkonce.d.once,"aw"; .globl once; .balign 4; once: .long 9'
object b.s '.section .gnu.linkonce.d.once,"aw"; .globl once; .balign 4; once: .long 7'
object main.c 'extern int once; int main(void) { return once != 9; }'
works main.o a.o b.o
