# A declaration that no relocation uses needs no definition.
object declares.s '.globl never_used'
empty_main
works main.o declares.o
