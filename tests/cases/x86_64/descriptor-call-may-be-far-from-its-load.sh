# Compilers move the two halves of a TLS descriptor access apart, and load into any register.
object code.s '.globl probe; probe: push %rbx; lea slot@TLSDESC(%rip), %r9; nop; mov %r9, %rax; call *slot@TLSCALL(%rax)
mov %fs:(%rax), %eax; pop %rbx; ret'
object main.c 'int probe(void); int main(void) { return probe() != 8; }'
library slot.c '__thread int pad = 1, slot = 8;'
works main.o code.o slot.c
works main.o code.o libslot.so
