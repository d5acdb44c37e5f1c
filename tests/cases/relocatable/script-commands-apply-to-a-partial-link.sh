# Regions limit nothing under -r, and a script can allocate commons and dissolve groups.
object data.s '.comm shared,8,8; .section .text.f,"axG",@progbits,f,comdat; f: nop'
echo 'FORCE_COMMON_ALLOCATION FORCE_GROUP_ALLOCATION MEMORY { rom : ORIGIN = 0x1000, LENGTH = 1K }
SECTIONS { .text : { *(.text*) } >rom .bss : { *(COMMON) } >rom }' >s.ld
"$LD" -r -T s.ld data.o -o out.o
has ' B shared' nm out.o
has 'no section groups' readelf -g out.o
