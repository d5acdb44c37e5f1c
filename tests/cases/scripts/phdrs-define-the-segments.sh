# PHDRS gives exactly the listed segments; a section inherits the last list, and may be in two.
start_object
object main.c 'int data = 1; int main(void) { return --data; }' -fno-pie
object note.s '.section .note.mine,"a",%note; .balign 4; .long 0, 0, 0'
cat >s.ld <<'EOF'
PHDRS { headers PT_PHDR PHDRS; code PT_LOAD FILEHDR PHDRS FLAGS(5); data PT_LOAD; note PT_NOTE; own 0x60000042 FLAGS(4); }
SECTIONS {
  . = 0x1000000 + SIZEOF_HEADERS;
  .note : { *(.note.mine) } :code :note
  .text : { *(.text) } :code
  .eh_frame : { *(.eh_frame) }
  . = ALIGN(0x10000);
  .data : { *(.data) } :data
  .bss : { *(.bss) }
}
EOF
works_without_libc -T s.ld main.o note.o
same 'PHDR LOAD LOAD NOTE LOOS+0x42' "$(readelf -l prog | awk '$2 ~ /^0x/ { print $1 }' | xargs)"
has 'LOAD +0x0+ 0x0+1000000 .* R E ' readelf -l prog
said '01 +\.note \.text \.eh_frame' '03 +\.note $'
