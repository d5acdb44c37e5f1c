# Arithmetic on a GOT slot, a 32-bit load, and a load of the slot's upper half all keep their meaning.
object code.s '.globl probe
probe: lea value(%rip), %r10; mov %r10, %r11; xor %eax, %eax
cmp value@GOTPCREL(%rip), %r11; jne 1f
sub value@GOTPCREL(%rip), %r11; jne 1f
add value@GOTPCREL(%rip), %r11; test %r11, value@GOTPCREL(%rip); je 1f
xor value@GOTPCREL(%rip), %r11; jne 1f
mov value@GOTPCREL(%rip), %ecx; cmp %ecx, %r10d; jne 1f
mov value@GOTPCREL+4(%rip), %ecx; shr $32, %r10; cmp %ecx, %r10d; jne 1f
push value@GOTPCREL(%rip); pop %rax
1: ret'
object main.c 'int value, *probe(void); int main(void) { return probe() != &value; }'
for kind in -no-pie -pie; do works $kind main.o code.o; done
