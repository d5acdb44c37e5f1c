# .zdebug sections are decompressed and join those with the usual names.
object old.c "struct old { int $(seq -f member_%g -s, 40); } value = {5};" -g
objcopy --compress-debug-sections=zlib-gnu old.o
has zdebug_info readelf -S old.o
empty_main -g
works main.o old.o
lacks zdebug readelf -S prog
has 'member_1 = 5' debugger prog 'print value'
works main.o old.o -Wl,-S
lacks debug_ readelf -S prog
