# The message says where, which type, how far, and to what.
object use.s '.data; .long distant - .'
object def.s '.section .distant,"aw"; .globl distant; distant: .byte 0'
refused 'use\.o:\(\.data\+0x0\): relocation R_.* out of range: [0-9]+ is not in \[' \
  "$LD" use.o def.o -e 0 -Tdata=0x1000000 --section-start=.distant=0x300000000
said "references 'distant'" 'defined in def\.o'
