# Tools read sections that are never loaded, with relocations applied; SHF_EXCLUDE ones are dropped.
object extra.s '.section .tool_data,"",%progbits; .quad magic + 1; .section .dropped,"e",%progbits; .long 1'
object magic.s '.globl magic; .set magic, 0x1233'
empty_main
works main.o extra.o magic.o -Wl,--gc-sections
same 3412000000000000 "$(section_hex .tool_data prog)"
same 0 "$(section_address .tool_data prog)"
lacks dropped readelf -S prog
