# NOCROSSREFS refuses references between the sections, and NOCROSSREFS_TO in one direction.
object data.s '.section .a,"a"; .quad b; .section .b,"a"; .globl b; b: .byte 0'
link() { echo "$1 SECTIONS { .a : { *(.a) } .b : { *(.b) } }" >s.ld; "$LD" -T s.ld data.o -e 0; }
refused 'prohibited cross reference' link 'NOCROSSREFS(.a .b)'
refused 'prohibited cross reference' link 'NOCROSSREFS_TO(.b .a)'
link 'NOCROSSREFS_TO(.a .b)'
