# As in GNU ld: division is signed, . passes a section that is not loaded, and a library need not have the ENTRY.
object data.s '.section .a,"a"; .byte 1'
echo 'ENTRY(nowhere) SECTIONS { .a 0x1000 : { *(.a) } .heap (COPY) : { . += 0x100; } after = .; half = -(-8 / 2); }' >s.ld
"$LD" -T s.ld data.o -e 0 -o out
same "$((0x1101)) 4" "$(address after out) $(address half out)"
silent "$LD" -shared -T s.ld data.o -o out
# An address has no sign, and inputs that are not loaded leave . alone.
object meta.s '.section .meta,""; .zero 5'
echo 'SECTIONS { .a 0xffffffff80000000 : { *(.a) . += 16 - . % 16; } end = .; .meta (INFO) : { *(.meta) } moved = . - end; }' >s.ld
"$LD" -T s.ld data.o meta.o -e 0 -o out
same '16 0' "$(section_size .a out) $(address moved out)"
