# The PAuth ABI's platform and version reach the output, if no two objects differ.
note() { object "$1.s" '.section .note.gnu.property,"a",%note; .balign 8; .long 4, 24, 5; .asciz "GNU"; .long 0xc0000001, 16; .quad 42, '"$2"; }
note one 1
note two 2
empty_main
silent "$LD" -shared one.o one.o main.o -o lib.so
same "$(section_hex .note.gnu.property one.o)" "$(section_hex .note.gnu.property lib.so)"
refused 'incompatible.*PAuth.*one\.o.*two\.o' "$LD" -shared one.o two.o
refused 'main\.o.*PAuth' "$LD" -shared one.o main.o -z pauth-report=error
