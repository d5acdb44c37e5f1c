# Under -O2 a string that ends another is not stored again.
object whole.s '.section .rodata.str1.1,"aMS",%progbits,1; .globl whole; whole: .string "the long ending"'
object tail.s '.section .rodata.str1.1,"aMS",%progbits,1; .globl tail; tail: .string "ending"'
object main.c 'extern char whole, tail; int main(void) { return AT(tail) != AT(whole) + 9; }'
works main.o tail.o whole.o -Wl,-O2
