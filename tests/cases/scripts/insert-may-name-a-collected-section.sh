# INSERT AFTER .data works even when the program has no data.
start_object
object main.c '__attribute__((section(".list"), used)) static int item = 3; extern int first[];
int main(void) { return first[0]; }'
echo 'SECTIONS { .list : { first = .; KEEP(*(.list)) } } INSERT AFTER .data;' >list.ld
exits 3 works_without_libc main.o -T list.ld --gc-sections
