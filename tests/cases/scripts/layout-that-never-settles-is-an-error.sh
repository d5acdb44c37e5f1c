# A section that must follow its own end has no address.
object data.s '.section .a,"a"; .byte 1'
echo 'SECTIONS { .a finish : { *(.a) } finish = .; }' >s.ld
refused 'converge|settle|forward reference' "$LD" -T s.ld data.o -e 0
