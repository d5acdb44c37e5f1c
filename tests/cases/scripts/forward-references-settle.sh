# An expression may use symbols, sizes and addresses that are fixed later.
object data.s '.section .a,"a"; .zero 5; .section .b,"a"; .balign 16; .zero 0x30'
cat >later.ld <<'EOF'
SECTIONS {
  early = late + 1;
  . = 0x1000;
  .head : { LONG(SIZEOF(.b)) LONG(ADDR(.b)) LONG(finish - ADDR(.a)) LONG(ALIGNOF(.b)) }
  .a : { *(.a) }
  .b : { *(.b) }
  finish = .;
  late = finish + 1;
}
EOF
"$LD" -T later.ld data.o -e 0 -o out
same 30000000201000004000000010000000 "$(section_hex .head out)"
same $((0x1052)) "$(address early out)"
