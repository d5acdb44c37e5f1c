# GNU as names the label's section and an offset, which no GOT slot stands for.
start_object
object main.s '.globl main; main: adrp x0, :got:label; ldr x0, [x0, :got_lo12:label]; ldr w0, [x0]; ret
.data; .quad 1; label: .word 42'
exits 42 works_without_libc main.o
exits 42 works_without_libc main.o --no-relax
object main.s '.globl main; main: .reloc ., R_AARCH64_GOT_LD_PREL19, main + 8; ldr x0, .'
refused 'main\.o.*GOT slot' "$LD" start.o main.o
