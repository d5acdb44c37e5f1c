# One live member keeps its whole group, and a dead group takes its unallocated members along.
for name in live dead; do
  object $name.s ".section .data.$name,\"awG\",%progbits,$name,comdat; .globl $name; $name: .byte 0
.section .rodata.$name,\"aG\",%progbits,$name,comdat; .string \"$name-companion\"
.section .about,\"G\",%progbits,$name,comdat; .string \"$name-record\""
done
object main.c 'extern char live; int main(void) { return live; }'
works main.o live.o dead.o -Wl,--gc-sections
has live-companion strings -a prog
said live-record
never_said dead-
