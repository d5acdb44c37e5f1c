# The first group with a signature is kept; a loser's strong definitions and undefined references vanish with it.
group() { object $1.s ".section .data.g,\"awG\",%progbits,g,comdat; .globl g; .balign 8; g: .quad $2, $3; .ascii \"from-$1\""; }
group first 1 0
group second 2 nowhere
object main.c 'extern long g; int main(void) { return g != 1; }'
works main.o first.o second.o
lacks from-second strings -a prog
