# R_X86_64_32 is unsigned and R_X86_64_32S is signed, to the last bit.
object unsigned.s '.globl _start; _start: mov $value, %eax'
object signed.s '.globl _start; _start: movq $value, %rax'
"$LD" unsigned.o --defsym=value=0xffffffff
refused 'R_X86_64_32 out of range' "$LD" unsigned.o --defsym=value=0x100000000
refused 'R_X86_64_32 out of range' "$LD" unsigned.o --defsym=value=-1
"$LD" signed.o --defsym=value=0x7fffffff
"$LD" signed.o --defsym=value=-0x80000000
refused 'R_X86_64_32S out of range: 2147483648 is not in \[-2147483648, 2147483647\]' "$LD" signed.o --defsym=value=0x80000000
