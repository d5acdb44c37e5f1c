# --sort-section applies to a script's plain patterns.
object parts.s '.section .p.b,"a"; .balign 2; b: .byte 0; .section .p.c,"a"; .balign 8; c: .byte 0; .section .p.a,"a"; .balign 4; a: .byte 0'
echo 'SECTIONS { .p : { *(.p.*) } }' >parts.ld
"$LD" -T parts.ld parts.o --sort-section=name -e 0 -o out
in_order out a b c
"$LD" -T parts.ld parts.o --sort-section alignment -e 0 -o out
in_order out c a b
