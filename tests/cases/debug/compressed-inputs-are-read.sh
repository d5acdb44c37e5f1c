# zlib and zstd sections mix with plain ones, and their relocations apply to the unpacked bytes.
for n in 1 2; do object $n.c "struct type$n { int $(seq -f "member_%g_of_$n" -s, 40); } value$n = {$n};" -g; done
llvm-objcopy-19 --compress-debug-sections=zlib 1.o
llvm-objcopy-19 --compress-debug-sections=zstd 2.o
has ZSTD readelf -t 2.o
empty_main -g
works main.o 1.o 2.o
lacks COMPRESSED readelf -t prog
has 'member_1_of_1 = 1' debugger prog 'print value1' 'print value2'
said 'member_1_of_2 = 2'
