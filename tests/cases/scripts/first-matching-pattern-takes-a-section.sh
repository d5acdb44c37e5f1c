# One description keeps input order across its patterns; separate descriptions group; nothing is placed twice.
for n in 1 2; do object $n.s ".section .x,\"a\"; .byte 0xa$n; .section .y,\"a\"; .byte 0xb$n"; done
layout() { echo "SECTIONS { .out : { $1 } .rest : { *(.x .y) } }" >s.ld; "$LD" -T s.ld 1.o 2.o -e 0 -o out; section_hex .out out; }
same a1b1a2b2 "$(layout '*(.y .x)')"
same b1b2a1a2 "$(layout '*(.y) *(.x)')"
same a2a1b1b2 "$(layout '2.o(.x) *(.[x]) *(.?)')"
same a2b2 "$(layout '2.o')"
