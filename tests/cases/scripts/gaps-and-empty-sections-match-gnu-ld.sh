# Padding in code, fills, empty aligned sections, orphans and inherited load addresses give GNU ld's image.
object parts.s '.section .text.a,"ax"; .byte 1; .section .text.b,"ax"; .balign 32; .byte 2; .section .text.c,"ax"; .balign 8
.section .more,"ax"; .byte 3; .section .rodata; .balign 4; .byte 4; .section .rodata.b,"a"; .balign 16; .byte 5
.data; .byte 6; .section .late,"aw"; .balign 16; .globl late; late: .byte 7'
cat >s.ld <<'EOF'
SECTIONS {
  . = 0x10000;
  .text : { *(.text .text.*) . += 3; }
  .marker : ALIGN(256) { marker = .; }
  .rodata : SUBALIGN(8) { *(.rodata) FILL(0x01020304); *(.rodata.*) . += 6; }
  .data 0x20000 : AT(0x10204) { *(.data) }
}
EOF
"$LD" -T s.ld parts.o -e 0 --oformat=binary -o ours.bin
$TRIPLE-ld.bfd -T s.ld parts.o -e 0 -o theirs
objcopy -O binary theirs theirs.bin
cmp ours.bin theirs.bin
