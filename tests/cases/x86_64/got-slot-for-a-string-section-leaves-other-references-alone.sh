# A GOT slot for a mergeable section's own symbol holds its first string, and addends still choose the others.
object early.c 'const char *early[] = {"second", "filler", "first"};' -O1
object strings.s '.section .rodata.str1.1,"aMS",@progbits,1; .string "first"; .string "second"
.data; .globl second; second: .quad .rodata.str1.1 + 6
.text; .globl first; first: .byte 0x48, 0x8b, 0x05; .reloc ., R_X86_64_GOTPCREL, .rodata.str1.1 - 4; .long 0; ret'
object main.c 'int strcmp(const char *, const char *); extern const char *second, *first(void);
int main(void) { return strcmp(first(), "first") || strcmp(second, "second"); }'
works early.o strings.o main.o
