# A class chooses its sections where it is defined, and they go where it is referred to.
object data.s '.section .p.1,"a"; one: .byte 1; .section .p.2,"a"; two: .byte 2; .section .q,"aw"; three: .byte 3
.section .r,"a"; four: .byte 4'
echo 'SECTIONS {
  CLASS(early) { *(.p.2) *(.q) }
  .first : { *(.p.*) }
  CLASS(late) { *(.r) }
  .constant : { KEEP(CLASS(late)) INPUT_SECTION_FLAGS(!SHF_WRITE) CLASS(early) }
  .rest : { CLASS(early) }
}' >s.ld
"$LD" -T s.ld data.o -e 0 -o out
same '01 0402 03' "$(for name in .first .constant .rest; do section_hex $name out; echo; done | xargs)"
"$LD" -T s.ld data.o -e 0 --gc-sections -o out
same 04 "$(section_hex .constant out)"
