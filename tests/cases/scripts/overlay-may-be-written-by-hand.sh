# Sections with one address and two load addresses do not count as overlapping.
object data.s '.section .a,"a"; .byte 1, 1; .section .b,"a"; .byte 2'
link() { echo "SECTIONS { .a 0x3000 : AT(0x4000) { *(.a) } .b $1 : AT(0x5000) { *(.b) } }" >s.ld && "$LD" -T s.ld data.o -e 0 -o out; }
link 0x3000
same '0101 02' "$(section_hex .a out) $(section_hex .b out)"
refused overlaps link 0x3001
