# A segment of PHDRS holds overlaid sections, and those that follow them, as they are loaded.
object data.s '.section .a,"a"; .fill 2,1,1; .section .b,"a"; .fill 3,1,2; .section .c,"a"; .byte 3'
echo 'PHDRS { all PT_LOAD; }
SECTIONS {
  OVERLAY 0x1000 : AT(0x4000) { .a { *(.a) } .b { *(.b) } } :all
  .c : AT(0x4005) { *(.c) } :all
}' >s.ld
"$LD" -T s.ld data.o -e 0 -o out
has 'LOAD +0x0+1000 0x0+1000 0x0+4000 0x0+6 0x0+6 ' readelf -l out
same 010102020203 "$(od -An -tx1 -j 4096 -N 6 out | tr -d ' \n')"
same '4096 4096 4099' "$(for name in .a .b .c; do section_address $name out; done | xargs)"
