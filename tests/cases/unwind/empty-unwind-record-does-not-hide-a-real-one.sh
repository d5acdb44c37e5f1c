# An unwind record covering zero bytes never shadows the function that starts at the same address.
# only: x86_64
real='.section .text.b,"ax",%progbits
.globl relay
relay: .cfi_startproc
  push %rax
  .cfi_adjust_cfa_offset 8
  call *%rdi
  pop %rax
  .cfi_adjust_cfa_offset -8
  ret
  .cfi_endproc'
empty='.section .text.a,"ax",%progbits
  .cfi_startproc
  .cfi_endproc'
cat > main.cc <<'EOF'
extern "C" void relay(void (*)());
int main() { try { relay([] { throw 3; }); } catch (int) { return 0; } return 1; }
EOF
$CXX -c main.cc
for records in "$empty;$real" "$real;$empty"; do
  printf '%s\n' '.section .text.a,"ax",%progbits' "$records" '.section .note.GNU-stack,"",%progbits' > relay.s
  $CXX main.o relay.s -o prog
  run ./prog
done
