# Inside a section, `.` may be advanced, aligned or set to an offset.
object data.s '.section .a,"a"; .byte 1'
echo 'SECTIONS { .a 0x1000 : { *(.a) . += 3; p = .; . = ALIGN(16); q = .; . = 0x40; r = .; } .stack : { . += 0x100; top = .; } }' >dot.ld
"$LD" -T dot.ld data.o -e 0 -o out
same "$((0x1004)) $((0x1010)) $((0x1040)) $((0x1140))" "$(for name in p q r top; do address $name out; done | xargs)"
echo 'SECTIONS { .a 0x1000 : { . += 8; *(.a) . = 2; } }' >back.ld
refused 'location counter backward' "$LD" -T back.ld data.o -e 0
