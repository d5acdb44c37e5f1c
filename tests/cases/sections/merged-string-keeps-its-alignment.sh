# Vector code loads aligned strings, even when an unaligned copy came first.
object loose.s '.section .rodata.str1.1,"aMS",%progbits,1; .string "x"; .globl loose; loose: .string "same text"'
object firm.s '.section .rodata.str1.32,"aMS",%progbits,1; .balign 32; .string "y"; .balign 32; .globl firm; firm: .string "same text"'
object main.c 'extern char loose[], firm[]; int main(void) { assert(AT(firm) % 32 == 0 && !strcmp(loose, firm)); }'
for level in 0 1 2; do works main.o loose.o firm.o -Wl,-O$level; done
