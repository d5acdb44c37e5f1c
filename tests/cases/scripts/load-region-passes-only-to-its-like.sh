# AT>region carries over to the next section of the same >region, unless that has a load address.
object data.s '.text; nop; .data; .quad 1; .section .v,"aw"; .quad 2'
load() {
  echo "MEMORY { rom (rx) : ORIGIN = 0x10000, LENGTH = 1K  ram (rw) : ORIGIN = 0x80000, LENGTH = 1K }
  SECTIONS { .text : { *(.text) . = ALIGN(8); } >rom .data : { *(.data) } >ram AT>rom $1 }" >s.ld
  "$LD" -T s.ld data.o -e 0 -o out && printf %x "$(load_address .v out)"
}
same 10010 "$(load '.v : { *(.v) } >ram')"
same 80008 "$(load '.v : { *(.v) }')"
same 50000 "$(load 'OVERLAY : AT(0x50000) { .v { *(.v) } } >ram')"
