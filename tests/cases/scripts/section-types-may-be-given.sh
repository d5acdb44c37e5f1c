# NOLOAD takes addresses but no file space, INFO the reverse, and TYPE sets sh_type.
object data.s '.section .a,"aw"; .fill 100000, 1, 1; .section .b,"a"; .byte 2; .section .c,"a"; .byte 3'
echo 'SECTIONS { . = 0x1000; .c : { *(.c) } .n (TYPE=SHT_NOTE) : { LONG(0) LONG(0) LONG(0) } .a (NOLOAD) : { *(.a) } .b 0 (INFO) : { *(.b) } }' >s.ld
"$LD" -T s.ld data.o -e 0 -o out
has '\.a +NOBITS' readelf -S out
said '\.n +NOTE' '\.b +PROGBITS +0+ [0-9a-f]+ 0+1 00 +0 '
holds "$(stat -c %s out) < 100000"
