# The SORT family, alone and nested.
object parts.s '.section .p.b,"a"; .balign 2; b: .byte 0; .section .p.c,"a"; .balign 8; c: .byte 0; .section .p.a,"a"; .balign 2; a: .byte 0
.section .init_array.1000,"aw"; late: .quad 0; .section .init_array.200,"aw"; early: .quad 0'
order() { echo "SECTIONS { .out : { $1 } }" >s.ld; "$LD" -T s.ld parts.o -e 0 -o out; in_order out "${@:2}"; }
order '*(SORT(.p.*))' a b c
order '*(SORT_BY_ALIGNMENT(.p.*))' c b a
order '*(SORT_BY_ALIGNMENT(SORT_BY_NAME(.p.*)))' c a b
order '*(SORT_NONE(.p.*))' b c a
order 'KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*)))' early late
order '*(REVERSE(SORT_BY_NAME(.p.*)))' c b a
