# --oformat=binary lays bytes out by load address, fills gaps with zeroes and leaves out a final .bss.
object parts.s '.section .head,"a"; .byte 1, 2; .data; .byte 3; .long place; .bss; place: .zero 100'
echo 'SECTIONS { .head 0x7c00 : { *(.head) } .data 0x9000 : AT(0x7c04) { *(.data) } .bss : { *(.bss) } }' >image.ld
"$LD" -T image.ld parts.o --oformat=binary -e 0 -o image
same 010200000305900000 "$(od -An -v -tx1 image | tr -d ' \n')"
{ echo 'OUTPUT_FORMAT(binary)'; cat image.ld; } >binary.ld
"$LD" -T binary.ld parts.o -e 0 -o again
cmp image again
