# A large fill keeps its pattern, and sizes that no file could hold are errors.
object data.s '.section .a,"a"; .byte 1'
link() { echo "SECTIONS { $1 }" >s.ld; "$LD" -T s.ld data.o -e 0 "${@:2}"; }
link '.a : { *(.a) . += 5M + 1; } =0x01020304' --oformat=binary -o image
same '04 01 02 03 04 01' "$(tail -c 6 image | od -An -tx1 | xargs)"
refused 'more than 4 GiB' link '.a : { *(.a) . += 1 << 40; } =1'
refused 'too large' link '.a : { *(.a) . += 1 << 60; }'
refused 'too large' link '.a -1 : { *(.a) QUAD(0) }'
refused 'power of 2' link '.a : ALIGN(3) { *(.a) }'
echo 'OUTPUT_FORMAT(ihex)' >hex.ld
refused 'hex\.ld:1: output format ihex' "$LD" -T hex.ld data.o -e 0
