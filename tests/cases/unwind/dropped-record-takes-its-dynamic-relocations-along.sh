# The loader gets no relocation for a CIE that repeats an earlier one, or for the FDE of a folded function.
for name in first second; do
  object $name.s ".section .text.$name, \"ax\", %progbits
.globl $name; .hidden $name
$name: .Lcode: nop; nop; nop; nop
.section .eh_frame, \"aw\", %progbits
cie: .long 28, 0; .byte 1; .asciz \"zP\"; .byte 1, 0x78, 16, 9, 0; .quad personality; .zero 7
.long 28, . - cie; .quad .Lcode, 4, 0"
done
counts() { readelf -r "$1" | awk '/RELATIVE/ { rebases++ } /personality/ { lookups++ } END { print rebases, lookups }'; }
$LD -shared first.o second.o -o plain.so
same '2 1' "$(counts plain.so)"
$LD -shared --icf=all first.o second.o -o folded.so
same '1 1' "$(counts folded.so)"
