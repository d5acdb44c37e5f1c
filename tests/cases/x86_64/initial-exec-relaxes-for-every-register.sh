# The mov and add forms are rewritten differently, and %r12 differently again.
{
  echo '.globl probe; probe: push %r12; push %rbx; xor %eax, %eax'
  for r in rbx rcx rsi r8 r11 r12; do
    echo "mov slot@GOTTPOFF(%rip), %$r; add %fs:(%$r), %eax; mov %fs:0, %$r; add slot@GOTTPOFF(%rip), %$r; add (%$r), %eax"
  done
  echo 'pop %rbx; pop %r12; ret'
} >code.s
object main.c '__thread int slot = 1, after = 100; int probe(void); int main(void) { return probe() != 12; }'
works main.o code.s -Wa,--noexecstack
