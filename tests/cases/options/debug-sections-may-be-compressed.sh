# Both formats unpack to exactly the bytes of a plain link, even past one block.
empty_main -g
object bulk.s '.section .debug_bulk,"",%progbits; .rept 3; .fill 1000000, 1, 7; .quad main; .endr'
works main.o bulk.o -Wl,--compress-debug-sections=none,--build-id=none
objcopy --dump-section .debug_bulk=plain prog
for format in zlib zstd; do
  works main.o bulk.o -Wl,--compress-debug-sections=$format,--build-id=none
  has "${format^^}" readelf -t prog
  llvm-objcopy-19 --decompress-debug-sections prog
  objcopy --dump-section .debug_bulk=unpacked prog
  cmp plain unpacked
done
