# A fixed-address executable calls into libc.
object main.c 'int main(void) { printf("hello %d\n", 1); }' -fno-pie
same 'hello 1' "$(works -no-pie main.o)"
has 'Type: +EXEC' readelf -hl prog
said 'program interpreter' PHDR
