# Each load size has its own LO12 relocation, and literals and short branches cross objects.
object main.s '.globl main, done; main: adrp x1, v; ldrb w0, [x1, :lo12:v]; ldrh w2, [x1, :lo12:v]; add w0, w0, w2
ldr w2, [x1, :lo12:v]; add w0, w0, w2; ldr x2, [x1, :lo12:v]; add w0, w0, w2; ldr q0, [x1, :lo12:v]; fmov w2, s0; add w0, w0, w2
ldr w2, v; add w0, w0, w2; adr x1, v; ldr w2, [x1]; add w0, w0, w2; cbnz w0, hop; done: ret'
object hop.s '.globl hop; hop: tbz w0, #20, skip; ret'
object skip.s '.globl skip, v; skip: cmp w0, #0; b.ne done; .data; .balign 16; .zero 0x7f0; v: .quad 3, 0'
start_object
exits 21 works_without_libc main.o hop.o skip.o
