# -x drops every local, -X the assembler's temporaries, and --discard-none nothing.
object locals.s '.data; named: .Ltemporary: .byte 0' -Wa,-L
empty_main
works main.o locals.o -Wl,-x
lacks 'named|Ltemporary' readelf -s prog
works main.o locals.o -Wl,-X
has named readelf -s prog
never_said Ltemporary
works main.o locals.o -Wl,--discard-none
has Ltemporary readelf -s prog
