# ALIGN raises a section's alignment, and SUBALIGN replaces that of its inputs.
object data.s '.section .a,"a"; .byte 1; .section .b,"a"; .balign 64; .byte 2; .section .c,"a"; .byte 3; .section .d,"a"; .byte 4'
echo 'SECTIONS { . = 0x1001; .x : ALIGN(0x100) SUBALIGN(4) { *(.a .b .c) } .y ALIGN(0x1000) : { *(.d) } }' >s.ld
"$LD" -T s.ld data.o -e 0 -o out
same "$((0x1100)) 010000000200000003 $((0x2000))" "$(section_address .x out) $(section_hex .x out) $(section_address .y out)"
