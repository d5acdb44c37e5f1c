# An unmentioned section goes after the last one like it, or into the one of its name.
object parts.s '.text; t: ret; .data; d: .byte 1; .bss; b: .zero 1; .section .rodata; r: .byte 1
.section .xb,"aw",%nobits; xb: .zero 1; .section .xd,"aw"; xd: .byte 1; .section .xr,"a"; xr: .byte 1; .section .xt,"ax"; xt: ret'
echo 'SECTIONS { .text : { *(.text) } .rodata : { BYTE(0) } . = ALIGN(0x1000); data_start = .; .data : { *(.data) } .bss : { *(.bss) } }' >s.ld
"$LD" -T s.ld parts.o -e 0 -o out
in_order out t xt r xr d xd b xb
same '.rodata 4096' "$(section_of r out) $(address data_start out)"
has "warning: .*\.xt.* placed in" "$LD" -T s.ld parts.o -e 0 --orphan-handling=warn
refused '\.xd' "$LD" -T s.ld parts.o -e 0 --orphan-handling=error
