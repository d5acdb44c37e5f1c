# INPUT_SECTION_FLAGS and ONLY_IF_RO choose by what a section is.
object parts.s '.section .p.ro,"a"; ro: .byte 1; .section .p.rw,"aw"; rw: .byte 2; .section .q,"aw"; q: .byte 3'
echo 'SECTIONS { .written : { INPUT_SECTION_FLAGS(SHF_ALLOC & SHF_WRITE) *(.p.*) } .fixed : { INPUT_SECTION_FLAGS(!SHF_WRITE) *(.p.*) }
.q_ro : ONLY_IF_RO { *(.q) } .q_rw : ONLY_IF_RW { *(.q) } }' >s.ld
"$LD" -T s.ld parts.o -e 0 -o out
same '.written .fixed .q_rw' "$(for name in rw ro q; do section_of $name out; done | xargs)"
