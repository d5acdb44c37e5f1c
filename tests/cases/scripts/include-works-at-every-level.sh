# INCLUDE searches -L folders, from the top, MEMORY, SECTIONS and a section's body.
mkdir parts
object data.s '.section .a,"a"; .byte 1'
echo 'top = 5;' >parts/top.ld
echo 'ROM : ORIGIN = 0x3000, LENGTH = 1K' >parts/memory.ld
echo '.a : { INCLUDE body.ld } >ROM' >parts/sections.ld
echo '*(.a) BYTE(top)' >parts/body.ld
printf 'INCLUDE top.ld\nMEMORY { INCLUDE memory.ld }\nSECTIONS { INCLUDE "sections.ld" }\n' >parts/main.ld
"$LD" -Lparts -T main.ld data.o -e 0 -o out
same "0105 $((0x3000))" "$(section_hex .a out) $(section_address .a out)"
