# A symbol's name is text, whatever it holds.
object refs.s '.data; .quad placeholder'
objcopy --redefine-sym placeholder=$'odd\e[2Jname' refs.o
refused 'undefined symbol: odd.*name' "$LD" refs.o -e 0
never_said $'\e'
