# That holds for a name that only an unloaded section uses, and for a hidden weak one that nothing defines.
object data.s '.weak maybe; .hidden maybe; .data; .globl _start; _start: .quad maybe; .section .note.x,"",@note; .quad outside'
"$LD" -r --gc-sections -e _start data.o -o out.o
has ' outside \+ 0' readelf -r out.o
"$LD" --emit-relocs --defsym outside=1 data.o -o out
has ' maybe \+ 0' readelf -r out
