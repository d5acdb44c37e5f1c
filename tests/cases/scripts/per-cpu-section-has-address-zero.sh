# The kernel links one section at zero, loads it in sequence, and then moves `.` back up.
object data.s '.section .a,"aw"; .quad counter; .section .percpu,"aw"; .quad 0; counter: .quad 1; .section .b,"aw"; .byte 1'
cat >s.ld <<'EOF'
PHDRS { data PT_LOAD; percpu PT_LOAD; init PT_LOAD; }
SECTIONS {
  . = 0x1000000;
  .a : { *(.a) } :data
  . = ALIGN(0x1000);
  percpu_load = .;
  .percpu 0 : AT(percpu_load) { *(.percpu) } :percpu
  . = percpu_load + SIZEOF(.percpu);
  .b : AT(ADDR(.b)) { *(.b) } :init
}
EOF
"$LD" -T s.ld data.o -e 0 -o out
same "0800000000000000 $((0x1001000)) $((0x1001010))" "$(section_hex .a out) $(load_address .percpu out) $(section_address .b out)"
