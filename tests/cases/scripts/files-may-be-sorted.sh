# SORT around the file pattern orders by file name.
for n in 1 2; do object $n.s ".section .x,\"a\"; .byte $n"; done
echo 'SECTIONS { .out : { SORT(*)(.x) } }' >s.ld
"$LD" -T s.ld 2.o 1.o -e 0 -o out
same 0102 "$(section_hex .out out)"
