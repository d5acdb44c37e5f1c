# No name can steer the terminal or start a line of its own.
object odd.s '.section .data.dead,"aw"; .byte 1; .data; .globl placeholder; placeholder: .byte 1'
name=$'odd\e[2J\nforged'
objcopy --redefine-sym "placeholder=$name" --rename-section ".data.dead=$name" odd.o "$name.o"
has 'removing unused section odd' "$LD" "$name.o" -shared -M --cref --gc-sections --print-gc-sections '--why-live=*' -y "$name"
said 'live symbol: odd' 'definition of odd'
never_said $'\e|^forged'
