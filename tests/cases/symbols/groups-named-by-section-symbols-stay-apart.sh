# A group whose signature is a section symbol goes by that section's name; groups that are not COMDAT never merge.
for name in a b; do
  object $name.s ".section .data.$name,\"awG\",%progbits,.data.$name,comdat; .globl $name; .balign 4; $name: .long 1
.section .data.plain,\"awG\",%progbits,plain; .globl plain_$name; .balign 4; plain_$name: .long 2"
done
object main.c 'extern int a, b, plain_a, plain_b; int main(void) { return a + b + plain_a + plain_b != 6; }'
works main.o a.o b.o
