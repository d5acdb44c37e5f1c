// An entry point for programs without libc: exits with what main returns.
  .globl _start
  .type _start, %function
_start:
  bl main
  mov x8, #93
  svc #0
  .section .note.GNU-stack, "", %progbits
