# An absolute symbol keeps its value in data and through the GOT, wherever the program is loaded.
object value.s '.globl magic; .set magic, 0x1234'
object main.c 'extern char magic[]; char *volatile stored = magic; int main(void) { assert((long)stored == 0x1234); }' -fPIC
for kind in -no-pie -pie -static-pie; do works $kind main.o value.o; done
has ' A magic' nm prog
