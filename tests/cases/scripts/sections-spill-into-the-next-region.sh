# With --enable-non-contiguous-regions, what does not fit goes to the next description that matches.
object data.s '.section .p.1,"a"; one: .zero 16; .section .p.2,"a"; two: .zero 16; .section .p.3,"a"; three: .zero 16'
echo 'MEMORY { A : ORIGIN = 0x1000, LENGTH = 20  B : ORIGIN = 0x2000, LENGTH = 16  C : ORIGIN = 0x3000, LENGTH = 1K }
SECTIONS { .a : { *(.p.*) } >A .b : { *(.p.*) } >B .c : { *(.p.*) } >C }' >s.ld
refused 'overflowed by 28 bytes' "$LD" -T s.ld data.o -e 0
"$LD" -T s.ld data.o -e 0 --enable-non-contiguous-regions -o out
same "$((0x1000)) $((0x2000)) $((0x3000))" "$(for name in one two three; do address $name out; done | xargs)"
