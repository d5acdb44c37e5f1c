# Two paths share the second instruction of a pair, and only one has its ADRP next to it.
object code.s '.globl load, sum; .type sum, %function
load: cbz w0, 1f; adrp x0, :got:value; b 2f
1: adrp x0, :got:value; 2: ldr x0, [x0, :got_lo12:value]; ret
sum: cbz w0, 1f; adrp x0, value; b 2f
1: adrp x0, value; 2: add x0, x0, :lo12:value; ret; .size sum, . - sum'
object main.c 'int value, *load(int), *sum(int);
int main(void) { for (int path = 0; path < 2; path++) assert(load(path) == &value && sum(path) == &value); }'
works main.o code.o
has 'adr\s' code_of sum prog
works main.o code.o -Wl,--no-relax
lacks 'adr\s' code_of sum prog
