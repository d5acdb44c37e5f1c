# Equal strings, wide strings and constants from different files are stored once.
for n in 1 2; do
  object $n.s ".section .rodata.str1.1,\"aMS\",%progbits,1; .string \"only$n\"; text: .string \"twice-told\"
.section .rodata.str4.4,\"aMS\",%progbits,4; .balign 4; .long $n, 0; wide: .long 0x100, 0x41, 0
.section .rodata.cst16,\"aM\",%progbits,16; .balign 16; .quad $n, $n; pair: .quad 0, 77
.data; .balign 8; .globl refs$n; refs$n: .quad text, wide, pair, pair + 8"
done
object main.c 'extern void *refs1[4], *refs2[4];
int main(void) { assert(!memcmp(refs1, refs2, sizeof refs1) && !strcmp((char *)refs1[0] + 1, "wice-told"));
  assert(((int *)refs1[1])[1] == 0x41 && (long)refs1[2] % 16 == 0 && *(long *)refs1[3] == 77); }'
works main.o 1.o 2.o
same 1 "$(strings -a prog | grep -cx twice-told)"
