# One section may gather NOBITS and PROGBITS inputs, in either order.
object zero.s '.section mixed,"aw",%nobits; .balign 4; .globl zero; zero: .zero 4000'
object full.s '.section mixed,"aw",%progbits; .balign 4; .globl full; full: .long 7'
object main.c 'extern int zero[], full; int main(void) { return zero[0] + zero[999]++ + full != 7; }'
works main.o zero.o full.o
works main.o full.o zero.o
