# A script may gather, discard and define under -r.
object main.c 'extern int begin[]; __attribute__((section(".t.b"))) int b = 2; __attribute__((section(".t.a"))) int a = 1;
__attribute__((section(".junk"))) int junk = 1; int main(void) { return begin[0] != 1 || begin[1] != 2; }' -ffunction-sections
echo 'SECTIONS { /DISCARD/ : { *(.junk) } .t 0 : { begin = .; *(SORT(.t.*)) } .text 0 : { *(.text .text.*) } }' >module.ld
"$LD" -r -T module.ld main.o -o part.o
lacks 'junk|text\.main' readelf -S part.o
works part.o
