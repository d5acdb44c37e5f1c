# A relocation that writes nothing still keeps its target.
object tie.s '.data; .globl anchor; anchor: .reloc ., BFD_RELOC_NONE, tied; .byte 0
.section .data.tied,"aw"; .globl tied; tied: .byte 1'
object main.c 'extern char anchor; int main(void) { return anchor; }'
works main.o tie.o -Wl,--gc-sections
has tied nm prog
