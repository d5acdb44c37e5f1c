# -z dead-reloc-in-nonalloc sets the tombstone.
object dead.s '.section .text.dead,"ax"; dead: ret; .section .debug_own,"",%progbits; .quad dead + 1'
empty_main
works main.o dead.o -Wl,--gc-sections
same 0000000000000000 "$(section_hex .debug_own prog)"
works main.o dead.o '-Wl,--gc-sections,-z,dead-reloc-in-nonalloc=.debug_*=0x2a'
same 2a00000000000000 "$(section_hex .debug_own prog)"
