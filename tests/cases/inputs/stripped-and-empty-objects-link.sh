# An object may have no symbol table, or nothing at all.
object empty.s ''
object data.s '.data; .long 1'
strip data.o
empty_main
works empty.o main.o data.o
