# .tbss takes no room, but what follows starts no lower than it does.
object data.s '.section .tdata,"awT"; .byte 1; .section .tbss,"awT",@nobits; .balign 16; .zero 4'
echo 'SECTIONS { .tdata 0x1000 : { *(.tdata) } .tbss : { *(.tbss) } after = .; }' >s.ld
"$LD" -T s.ld data.o -e 0 -o out
same $((0x1010)) "$(address after out)"
