# /DISCARD/ drops inputs and generated sections; a live reference to one is an error.
start_object
object main.c '__attribute__((section(".exit"))) void bye(void) {} int main(void) { return 0; }' -g -fasynchronous-unwind-tables
echo 'SECTIONS { . = 0x1000000; .text : { *(.text) } /DISCARD/ : { *(.exit) *(.comment) *(.note.*) } }' >s.ld
works_without_libc -T s.ld main.o --build-id
lacks '\.exit|\.comment|\.note|bye' readelf -Ss prog
object user.c 'void bye(void); void user(void) { bye(); }'
refused 'discarded section' "$LD" -T s.ld start.o main.o user.o
said bye
echo 'SECTIONS { . = 0x1000000; .text : { *(.text) } /DISCARD/ : { *(.eh_frame .debug* .exit) } }' >all.ld
works_without_libc -T all.ld main.o --eh-frame-hdr
lacks '\.eh_frame |\.debug' readelf -S prog
