# GNU ld's spelling of --image-base.
object main.c 'extern char __ehdr_start; int main(void) { return AT(__ehdr_start) != 0x30000000; }'
works -no-pie main.o -Wl,-Ttext-segment=0x30000000
