# INSERT BEFORE adds a section, and OVERWRITE_SECTIONS redefines one.
object main.c '__attribute__((section(".early"))) void early(void) {} __attribute__((section(".t.b"))) int b = 1;
__attribute__((section(".t.a"))) int a = 1; int main(void) { early(); }'
echo 'SECTIONS { .early : { *(.early) } } INSERT BEFORE .text;' >insert.ld
echo 'OVERWRITE_SECTIONS { .t : { *(SORT(.t.*)) } }' >overwrite.ld
works main.o -Wl,-T,insert.ld,-T,overwrite.ld
in_order prog early main a b
echo 'SECTIONS { .early : { *(.early) } } INSERT AFTER .absent;' >insert.ld
refused '\.absent' $CC main.o -Wl,-T,insert.ld
