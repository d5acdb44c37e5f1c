# A file that a description names exactly joins the link, unless it is there already in any spelling.
object extra.s '.section .z,"a"; .globl extra; extra: .byte 9'
object other.s '.section .a,"a"; .byte 1'
echo 'SECTIONS { .z : { extra.o(.z) } }' >s.ld
silent "$LD" -T s.ld other.o -e 0 -o out
same 09 "$(section_hex .z out)"
silent "$LD" -T s.ld ./extra.o -e 0 -o out
echo 'SECTIONS { .a : { *(.a) ALIGN(16); } }' >s.ld
has 'warning: s.ld:1: cannot find ALIGN' "$LD" -T s.ld other.o -e 0 -o out
