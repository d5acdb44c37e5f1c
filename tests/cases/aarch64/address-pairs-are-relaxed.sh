# A GOT load of a local target needs no load, but a pair that uses two registers is left alone.
object code.s '.globl near, split; .type near, %function
near: adrp x0, :got:value; ldr x0, [x0, :got_lo12:value]; ret; .size near, . - near
split: adrp x1, :got:value; ldr x0, [x1, :got_lo12:value]; ldr x0, [x1, :got_lo12:value]; ret'
object main.c 'int value, *near(void), *split(void); int main(void) { assert(near() == &value && split() == &value); }'
works main.o code.o
object only.s '.globl near, split; .type near, %function
split: near: adrp x0, :got:value; ldr x0, [x0, :got_lo12:value]; ret; .size near, . - near'
works main.o only.o
lacks ldr code_of near prog
works main.o only.o -Wl,--no-relax
has ldr code_of near prog
