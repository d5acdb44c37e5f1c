# A script that names only a few sections leaves the dynamic tables and constructors to be placed.
object main.c '__thread int t = 1; static int ready; __attribute__((constructor)) static void up(void) { ready = 1; }
int main(void) { printf("%d", t + ready); }'
echo 'SECTIONS { . = 0x400000 + SIZEOF_HEADERS; .interp : { *(.interp) } .rodata : { *(.rodata*) }
. = ALIGN(0x10000); .text : { *(.text*) }
. = ALIGN(0x10000); .tdata : { *(.tdata) } .data : { *(.data) } .bss : { *(.bss) } }' >few.ld
same 2 "$(works -no-pie main.o -Wl,-T,few.ld,-z,norelro)"
