# A relocation may ask for a symbol's size, or fill a single byte.
object fields.s '.data; .globl fields; fields: .quad table@SIZE + 1; .long table@SIZE; .byte small, 0x55'
object main.c 'char table[77]; extern struct { long wide; int narrow; unsigned char byte, guard; } fields;
int main(void) { assert(fields.wide == 78 && fields.narrow == 77 && fields.byte == 200 && fields.guard == 0x55); }'
works -no-pie main.o fields.o -Wl,--defsym=small=200
