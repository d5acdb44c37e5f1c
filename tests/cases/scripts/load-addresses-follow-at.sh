# AT sets a load address, later sections keep the same distance, and segments carry it.
object data.s '.section .a,"a"; .zero 16; .section .b,"aw"; .zero 16; .section .c,"aw"; .zero 16'
echo 'SECTIONS { .a 0x1000 : { *(.a) } .b 0x80000 : AT(ADDR(.a) + SIZEOF(.a)) { *(.b) } .c : { *(.c) } from = LOADADDR(.c); }' >s.ld
"$LD" -T s.ld data.o -e 0 -o out
same "$((0x1010)) $((0x1020)) $((0x1020))" "$(load_address .b out) $(load_address .c out) $(address from out)"
has 'LOAD +0x[0-9a-f]+ 0x0+80000 0x0+1010 ' readelf -l out
echo 'SECTIONS { .a 0x1000 : { *(.a) } .b 0x80000 : AT(0x1008) { *(.b .c) } }' >clash.ld
refused 'overlaps' "$LD" -T clash.ld data.o -e 0
