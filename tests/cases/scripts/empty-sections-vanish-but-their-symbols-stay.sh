# An output section with no contents is left out, and does not move `.`.
object data.s '.section .a,"a"; .byte 1; .section .b,"a"; .byte 2'
echo 'SECTIONS { .a 0x1000 : { *(.a) } .none : ALIGN(256) { *(.none) } .list : { from = .; *(.list) to = .; } .b : { *(.b) }
size = SIZEOF(.list); }' >s.ld
"$LD" -T s.ld data.o -e 0 -o out
lacks '\.none' readelf -S out
same '4097 4097 4097 0' "$(address from out) $(address to out) $(section_address .b out) $(address size out)"
