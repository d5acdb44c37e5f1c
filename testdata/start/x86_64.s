# An entry point for programs without libc: exits with what main returns.
  .globl _start
  .type _start, %function
_start:
  call main
  mov %eax, %edi
  mov $60, %eax
  syscall
  .section .note.GNU-stack, "", %progbits
