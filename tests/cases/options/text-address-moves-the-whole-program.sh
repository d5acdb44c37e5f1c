# After -Ttext the other sections follow the code, in a raw image and in a program with the C library.
object boot.s '.text; .long message; .section .rodata; message: .byte 7'
"$LD" -Ttext=0x7c00 --oformat=binary -N boot.o -o image
same 047c000007 "$(od -An -v -tx1 image | tr -d ' \n')"
object main.c '__thread int t = 2; int main(void) { printf("%d", t); }'
for kind in -no-pie -static; do same 2 "$(works $kind main.o -Wl,-Ttext=0x3000000)"; done
