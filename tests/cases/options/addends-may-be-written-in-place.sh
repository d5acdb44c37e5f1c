# --apply-dynamic-relocs fills the place too, and -z rel has the addend nowhere else.
object pointer.s '.section .own,"aw"; .balign 8; here: .quad here + 5'
for flags in --apply-dynamic-relocs '-z rel'; do
  "$LD" -shared pointer.o $flags -o lib.so
  same $(($(address here lib.so) + 5)) "$(od -An -td8 -j "$(section_offset .own lib.so)" -N8 lib.so | xargs)"
done
has '\(REL\)' readelf -d lib.so
