# Notes of different alignments each lie in a PT_NOTE that readers can walk, and survive collection.
for n in 4 8; do
  object $n.s ".section .note.mine$n,\"a\",%note; .balign $n; .long 4, $n, 1; .string \"My$n\"; .fill $n, 1, 7"
done
empty_main
works main.o 4.o 8.o -Wl,--gc-sections,--build-id
llvm-objcopy-19 --strip-sections prog bare
has My4 readelf -n bare
said My8 'Build ID' ABI_TAG
