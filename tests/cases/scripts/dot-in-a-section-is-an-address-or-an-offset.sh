# Inside a section, a sum with the location counter is an address, and a small number beside it is an offset.
object data.s '.section .a,"a"; .byte 1'
size() {
  echo "MEMORY { ram : ORIGIN = 0x10000, LENGTH = 4K } SECTIONS { .a : { start = .; *(.a) $1 } >ram }" >s.ld
  "$LD" -T s.ld data.o -e 0 -o out && section_size .a out
}
same 256 "$(size '. = . - (. & 0xff) + 0x100;')"
same 3840 "$(size '. = . + LENGTH(ram) - (. - ORIGIN(ram)) - 0x100;')"
same 17 "$(size '. = . - start + 16;')"
same 64 "$(size '. = MAX(., 0x40);')"
same 1 "$(size 'ASSERT(. < 0x40, "too large");')"
refused 'too large' size '. += 0x40; ASSERT(. < 0x40, "too large");'
