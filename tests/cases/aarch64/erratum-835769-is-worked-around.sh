# A multiply-accumulate does not follow a load directly; a plain multiplication may.
object main.s '.globl main; .type main, %function; main: mov x1, #3; mov x3, #6
ldr x2, [sp]; mul x4, x1, x1; ldr x2, [sp]; madd x0, x4, x1, x3; ret; .size main, . - main'
start_object
exits 33 works_without_libc main.o --fix-cortex-a53-835769
has mul code_of main prog
never_said madd
exits 33 works_without_libc main.o --fix-cortex-a53-835769 --no-fix-cortex-a53-835769
has madd code_of main prog
