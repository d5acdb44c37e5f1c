# A mergeable section with relocations of its own, or with no entry size, is ordinary data.
object odd.s '.section .rodata.cst8,"aM",%progbits,8; .balign 8; .globl pair; pair: .quad a; .globl other; other: .quad b
.section .rodata.str1.1,"aMS",%progbits,1'
object main.c 'int a, b; extern int *const pair, *const other; int main(void) { assert(pair == &a && other == &b); }'
works -no-pie main.o odd.o
