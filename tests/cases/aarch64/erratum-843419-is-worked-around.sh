# An ADRP at the end of a page, a load or store, then a load through the ADRP's register: the sequence is broken up.
object main.s '.balign 4096; .globl main; .type main, %function; main: b 1f; .org 0xff8
1: adrp x1, value; ldr x2, [sp]; ldr w0, [x1, :lo12:value]; ret; .size main, . - main
.section .distant,"aw"; .balign 4; value: .word 42'
start_object
sequence() { code_of main prog | tail -n 4 | awk '{ print $2 }' | xargs; }
exits 42 works_without_libc main.o --section-start=.distant=0x10000000
same 'adrp ldr ldr ret' "$(sequence)"
exits 42 works_without_libc main.o --section-start=.distant=0x10000000 --fix-cortex-a53-843419
same 'adrp ldr b ret' "$(sequence)"
