# A section that starts below its first input's alignment is filled from its own start, not from the last stored byte.
start_object
object main.c 'volatile char zeros[8]; int main(void) { return zeros[0] | zeros[7]; }'
object late.s '.section .late,"a"; .balign 256; .byte 1'
echo 'SECTIONS { . = 0x100000; .text : { *(.text*) } .bss : { *(.bss) } .late ALIGN(16) : { *(.late) } =0xff }' >s.ld
works_without_libc -T s.ld main.o late.o
[[ $(section_hex .late prog) =~ ^(ff)+01$ ]] || fail 'not filled'
