# Symbols in empty sections, and at the very end of one, are valid markers.
object marks.s '.section .data.before,"aw"; .globl before; before:
.section .data.body,"aw"; .byte 1, 2, 3; .globl after; after:
.section nothing,"aw"; .globl lone; lone:'
object main.c 'extern char before, after, lone, __start_nothing, __stop_nothing;
int main(void) { assert(AT(after) - AT(before) == 3 && AT(lone) && AT(__start_nothing) == AT(__stop_nothing)); }'
works main.o marks.o
