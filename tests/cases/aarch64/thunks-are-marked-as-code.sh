# Thunks that follow a literal pool are disassembled as code, and the symbols that relocations name keep their numbers.
object code.s '.globl main, far; main: b far; .word 1; .section .far,"ax"; far: mov w0, #42; ret'
start_object
exits 42 works_without_libc code.o --section-start=.far=0x20000000 --emit-relocs
has 'br\s+x16' code_of __thunks prog
has 'JUMP26.* far' readelf -r prog
exits 42 works_without_libc code.o --section-start=.far=0x20000000 --strip-all
