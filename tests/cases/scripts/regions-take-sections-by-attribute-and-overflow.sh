# A section with no region goes to the first that accepts it; a full region is an error with the excess.
object data.s '.section .ro,"a"; .zero 16; .section .rw,"aw"; .zero 0x30'
script() { echo "MEMORY { RAM (w) : ORIGIN = 0x8000, LENGTH = $1  ROM (r) : ORIGIN = 0x1000, LENGTH = 1K }
SECTIONS { .ro : { *(.ro) } .rw : { *(.rw) } }" >s.ld; }
script 0x30
"$LD" -T s.ld data.o -e 0 -o out
same "$((0x1000)) $((0x8000))" "$(section_address .ro out) $(section_address .rw out)"
script 0x20
refused "will not fit in region .RAM" "$LD" -T s.ld data.o -e 0
said 'overflowed by 16 bytes'
echo 'SECTIONS { .ro : { *(.ro) } >NOWHERE }' >s.ld
refused 'NOWHERE' "$LD" -T s.ld data.o -e 0
