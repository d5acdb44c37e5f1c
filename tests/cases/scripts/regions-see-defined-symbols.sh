# DEFINED inside MEMORY knows the symbols of --defsym and of the script.
object data.s '.section .a,"a"; first: .byte 1'
layout='MEMORY { rom : ORIGIN = DEFINED(base) ? base : 0x1000, LENGTH = 4K } SECTIONS { .a : { *(.a) } >rom }'
origin() { echo "$1 $layout" >s.ld && "$LD" "${@:2}" -T s.ld data.o -e 0 -o out && address first out; }
same $((0x1000)) "$(origin '')"
same $((0x5000)) "$(origin 'base = 0x5000;')"
same $((0x6000)) "$(origin '' --defsym base=0x6000)"
