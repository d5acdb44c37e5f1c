# --image-base sets the first address.
object main.c 'extern char __ehdr_start; int main(void) { return AT(__ehdr_start) != 0x30000000; }'
works -no-pie main.o -Wl,--image-base=0x30000000
