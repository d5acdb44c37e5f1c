# Strings still merge inside another section, and the GOT and commons obey patterns.
start_object
object a.c 'const char *a(void) { return "twice-told"; } int tentative;' -O1 -fPIC -fcommon
object main.c 'const char *a(void); extern int tentative; int main(void) { return (a() != (const char *)"twice-told") + tentative; }' -O1 -fPIC
echo 'SECTIONS { . = 0x1000000; .text : { *(.text*) *(.rodata*) *(.eh_frame) } . = ALIGN(0x10000);
.all : { *(.data) *(.got .got.plt) } .commons : { *(COMMON) } }' >s.ld
works_without_libc -T s.ld main.o a.o --no-relax
same .commons "$(section_of tentative prog)"
lacks '\.got|\.rodata' readelf -S prog
