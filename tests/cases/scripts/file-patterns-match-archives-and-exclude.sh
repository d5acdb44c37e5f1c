# Patterns may name an archive, a member, or files to leave out.
object plain.s '.section .x,"a"; .byte 1; .section .y,"a"; .byte 0x11'
object one.s '.section .x,"a"; .byte 2'
object two.s '.section .x,"a"; .byte 3'
ar rcs libx.a one.o two.o
layout() {
  echo "SECTIONS { .out : { $1 } .rest : { *(.x .y) } }" >s.ld
  "$LD" -T s.ld plain.o --whole-archive libx.a -e 0 -o out
  section_hex .out out
}
same 0302 "$(layout '*libx.a:two.o(.x) *libx.a:*(.x)')"
same 0203 "$(layout '*libx.a:(.x)')"
same 01 "$(layout ':*.o(.x)')"
same 110203 "$(layout '*(EXCLUDE_FILE(*plain.o) .x .y)')"
same 0203 "$(layout 'EXCLUDE_FILE(*plain.o) *(.x .y)')"
same 01 "$(layout '*(EXCLUDE_FILE(*libx.a:* other.o) .x)')"
