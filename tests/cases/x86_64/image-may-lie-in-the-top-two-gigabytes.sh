# The kernel's code model sign-extends 32-bit addresses.
object main.c 'int table[4]; int *get(long n) { return table + n; }' -O1 -fno-pie -mcmodel=kernel -fno-asynchronous-unwind-tables
echo 'SECTIONS { . = 0xffffffff81000000; .text : AT(ADDR(.text) - 0xffffffff80000000) { *(.text) } .bss : { *(.bss) } }' >kernel.ld
"$LD" -T kernel.ld main.o -e get -o kernel
same $((0x1000000)) "$(load_address .text kernel)"
has '-0x7e[0-9a-f]{6}' code_of get kernel
