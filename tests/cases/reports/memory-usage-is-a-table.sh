# --print-memory-usage gives each region's use in GNU ld's layout, which firmware tools parse.
object data.s '.section .rodata; .zero 1024; .data; .zero 256'
echo 'MEMORY { FLASH : ORIGIN = 0x1000, LENGTH = 4K  RAM : ORIGIN = 0x8000, LENGTH = 1K }
SECTIONS { .rodata : { *(.text .rodata) } >FLASH .data : { *(.data .bss) } >RAM AT>FLASH }' >rom.ld
has '^Memory region +Used Size +Region Size +%age Used' "$LD" -T rom.ld data.o -e 0 --print-memory-usage
said 'FLASH: +1280 B +4 KB +31\.25%' 'RAM: +256 B +1 KB +25\.00%'
