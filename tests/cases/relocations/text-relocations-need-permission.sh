# A pointer in read-only memory is refused by default, and works under -z notext.
object pointer.s '.section .rodata; .balign 8; .globl pointer; pointer: .quad target'
object main.c 'extern int *const pointer; int target = 3; int main(void) { return *pointer != 3; }'
refused 'recompile with -fPIC' $CC main.o pointer.o
said 'target' 'pointer\.o'
works main.o pointer.o -Wl,-z,notext
has TEXTREL readelf -d prog
