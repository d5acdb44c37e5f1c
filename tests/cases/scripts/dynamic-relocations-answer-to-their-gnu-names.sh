# A script that takes .rela.data, and discards all that it does not name, keeps the dynamic relocations.
object data.s '.data; self: .quad self'
echo 'SECTIONS {
  .dynsym : { *(.dynsym) } .dynstr : { *(.dynstr) } .gnu.hash : { *(.gnu.hash) } .dynamic : { *(.dynamic) }
  .fixups : { *(.rela.data .rela.data.*) } .data : { *(.data) } .got : { *(.got.plt .got) } /DISCARD/ : { *(*) }
}' >s.ld
"$LD" -shared --hash-style=gnu -z norelro -T s.ld data.o -o out
has _RELATIVE readelf -rD out
same 24 "$(section_size .fixups out)"
sed -i 's/(.rela.data .rela.data.\*)/(.rela.got)/' s.ld
"$LD" -shared --hash-style=gnu -z norelro -T s.ld data.o -o out
same 24 "$(section_size .fixups out)"
echo 'SECTIONS { .rela.got : { *(.rela.got) } ASSERT(SIZEOF(.rela.got) == 0, "not empty") }' >s.ld
"$LD" -shared -z norelro -T s.ld data.o -o out
