# zlib-gnu writes .zdebug sections, which debuggers and later links can read.
object old.c "struct old { int $(seq -f member_%g -s, 200); } value = {5};" -g
empty_main -g
works main.o old.o -Wl,--compress-debug-sections=zlib-gnu
has zdebug_info readelf -S prog
has 'member_1 = 5' debugger prog 'print value'
"$LD" -r main.o old.o --compress-debug-sections=zlib-gnu -o both.o
has rela.zdebug_info readelf -S both.o
works both.o
has 'member_1 = 5' debugger prog 'print value'
