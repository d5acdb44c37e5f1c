# A GOT load stays a GOT load when the variable is more than 2 GiB from the code.
cat > far.s <<'EOF'
  .bss
  .zero 0x80100000
  .globl distant
  .type distant, @object
distant: .zero 4
  .data
  .quad _start
  .text
  .globl _start
_start:
  movq distant@GOTPCREL(%rip), %rbx
  movl $9, (%rbx)
  movl (%rbx), %edi
  subl $9, %edi
  movl $60, %eax
  syscall
  .section .note.GNU-stack,"",%progbits
EOF
$CC -c far.s
$CC -nostdlib -pie far.o -o prog
run ./prog
