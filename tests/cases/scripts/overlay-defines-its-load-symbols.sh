# An overlay manager copies from __load_start_X to __load_stop_X.
object data.s '.section .a,"a"; .zero 16; .section .b,"a"; .zero 48; .section .c,"a"; .quad __load_start_b, __load_stop_b'
echo 'SECTIONS { OVERLAY 0x1000 : AT(0x4000) { .a { *(.a) } .b { *(.b) } } .c 0x8000 : AT(0x8000) { *(.c) } }' >s.ld
"$LD" -T s.ld data.o -e 0 -o out
same 10400000000000004040000000000000 "$(section_hex .c out)"
