# -e takes a symbol or a number; with no entry symbol there is a warning.
object code.s '.globl first, second; first: ret; second: ret'
"$LD" code.o -e second -o prog
same "$(address second prog)" "$(entry_point prog)"
"$LD" code.o --entry=0x1234 -o prog
same $((0x1234)) "$(entry_point prog)"
has 'warning: cannot find entry symbol _start' "$LD" code.o -o prog
silent "$LD" -shared code.o -o lib.so
