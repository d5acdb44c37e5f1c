# BYTE to QUAD are little-endian and unaligned; fill patterns are big-endian.
object data.s '.section .a,"a"; .byte 1; .section .b,"a"; .balign 8; .byte 2'
cat >bytes.ld <<'EOF'
SECTIONS {
  .words 0x1000 : { BYTE(1) SHORT(0x0302) LONG(0x07060504); QUAD(ADDR(.words)) }
  .padded 0x2000 : { *(.a) . = ALIGN(4); BYTE(9) BYTE(9) BYTE(9) BYTE(9) *(.b) . = ALIGN(4); . += 4; } =0xaaaaaaaa
  .filled 0x3000 : { LONG(0) FILL(0x11223344); . += 6; }
  .short 0x4000 : { BYTE(1) . += 3; FILL(0x1234) . += 4; FILL(0x1234 + 0) . += 4; } =0xff
}
EOF
"$LD" -T bytes.ld data.o -e 0 -o out
same 010203040506070010000000000000 "$(section_hex .words out)"
same 01aaaaaa0909090902aaaaaaaaaaaaaa "$(section_hex .padded out)"
same 00000000112233441122 "$(section_hex .filled out)"
same 01ffffff1234123400001234 "$(section_hex .short out)"
