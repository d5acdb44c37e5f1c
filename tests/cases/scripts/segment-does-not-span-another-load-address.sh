# A section that is loaded into the gap between two others parts their segment.
object data.s '.section .a,"a"; .byte 1; .section .b,"a"; .balign 64; .byte 2; .data; .byte 3'
echo 'SECTIONS { .a 0x10000 : { *(.a) } .b : { *(.b) } .data 0x80000 : AT(0x10001) { *(.data) } }' >s.ld
"$LD" -T s.ld data.o -e 0 -o out
same '0x000001 0x000001 0x000001' "$(readelf -l out | awk '$1 == "LOAD" && $4 ~ /00100..$/ { print $5 }' | xargs)"
