# Overlaid sections run at one address and load one after another.
object data.s '.section .a,"a"; .zero 16; .section .b,"a"; .zero 48; .section .c,"a"; .byte 1'
echo 'SECTIONS { OVERLAY 0x1000 : AT(0x4000) { .a { *(.a) } .b { *(.b) } } .c : { *(.c) } }' >s.ld
"$LD" -T s.ld data.o -e 0 -o out
same '4096 4096 4144' "$(for name in .a .b .c; do section_address $name out; done | xargs)"
same "$((0x4000)) $((0x4010))" "$(load_address .a out) $(load_address .b out)"
