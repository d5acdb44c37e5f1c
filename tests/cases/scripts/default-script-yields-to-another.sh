# -dT is used only when there is no -T.
object data.s '.section .a,"a"; .byte 1'
for at in 1000 2000; do echo "SECTIONS { .a $at : { *(.a) } }" >$at.ld; done
"$LD" -dT 1000.ld data.o -e 0 -o out
same 1000 "$(section_address .a out)"
"$LD" --default-script=1000.ld -T 2000.ld data.o -e 0 -o out
same 2000 "$(section_address .a out)"
