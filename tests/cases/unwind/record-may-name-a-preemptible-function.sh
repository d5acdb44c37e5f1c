# A hand-written record describes the code beside it, even if it names that code by a symbol which others may override.
record() {
  printf '%s\n' ".text; .globl $1; .type $1, %$2; $1: nop; nop; nop; nop" \
    ".section .eh_frame; .long 16, . - cie, $1 - ., 4, 0"
}
object table.s ".section .eh_frame, \"a\", %progbits
cie: .long 16, 0; .byte 1; .asciz \"zR\"; .byte 1, 0x78, 16, 1, 0x1b, 0, 0, 0
.hidden own
$(record own function)
$(record shared function)
$(record chosen gnu_indirect_function)"
for collects in --gc-sections --no-gc-sections; do
  $LD -shared $collects table.o -o libtable.so
  has FDE readelf --debug-dump=frames libtable.so
  for name in own shared chosen; do said "pc=0*$(printf %x "$(address $name libtable.so)")\.\."; done
done
