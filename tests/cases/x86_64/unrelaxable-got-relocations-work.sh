# Old assemblers emit plain GOTPCREL, also in data and for local symbols.
object code.s '.globl probe, offset; probe: mov own@GOTPCREL(%rip), %rax; mov (%rax), %eax; ret
.data; own: .long 6; offset: .long value@GOTPCREL' -Wa,-mrelax-relocations=no
object main.c 'extern int offset; int value, probe(void); int main(void) { assert(probe() == 6 && *(int **)(AT(offset) + offset) == &value); }'
works main.o code.o
