# Compressed output works under -r and --emit-relocs, at any level, and is the same with any number of threads.
object main.c "struct wide { int $(seq -f member_%g -s, 200); } value = {5}; int main(void) { return 0; }" -g
for format in zlib zlib:9 zstd zstd:19; do
  "$LD" -r main.o "--compress-sections=.debug_*=$format" -o part.o
  has COMPRESSED readelf -t part.o
  works part.o -Wl,--emit-relocs,--compress-debug-sections=${format%:*}
  has 'member_1 = 5' debugger prog 'print value'
done
object bulk.s '.section .debug_bulk,"",%progbits; .rept 6; .fill 1000000, 1, 7; .quad main; .endr'
works main.o bulk.o -Wl,--compress-debug-sections=zlib,--threads=3
$CC main.o bulk.o -Wl,--compress-debug-sections=zlib,--threads=1 -o alone
cmp prog alone
works main.o -Wl,--compress-debug-sections=zlib '-Wl,--compress-sections=.debug_*=none'
lacks COMPRESSED readelf -t prog
refused "'.text' with the SHF_ALLOC flag cannot be compressed" $CC main.o -Wl,--compress-sections=.text=zlib
