# What does not fit at one reference to a class goes to the next, and to no other description.
object data.s '.section .p.1,"a"; one: .zero 16; .section .p.2,"a"; two: .zero 16; .section .p.3,"a"; three: .zero 16'
echo 'MEMORY { A : ORIGIN = 0x1000, LENGTH = 20  B : ORIGIN = 0x2000, LENGTH = 1K  C : ORIGIN = 0x3000, LENGTH = 1K }
SECTIONS { CLASS(p) { *(.p.*) } .a : { CLASS(p) } >A .b : { *(.p.*) } >B .c : { CLASS(p) } >C }' >s.ld
"$LD" -T s.ld data.o -e 0 -o out
same "$((0x1000)) $((0x3000)) $((0x3010))" "$(for name in one two three; do address $name out; done | xargs)"
