# Short, empty and wide strings are tails too, but an aligned string stays aligned; threads change nothing.
object strings.s '.globl abc, bc, c, empty, wide, wide_tail, long, odd, even
.section .rodata.str1.1,"aMS",%progbits,1; empty: .string ""; c: .string "\177"; bc: .string "b\177"; abc: .string "ab\177"
.section .rodata.str4.4,"aMS",%progbits,4; .balign 4; wide_tail: .long 66, 0; wide: .long 65, 66, 0
.section .rodata.str1.4,"aMS",%progbits,1
.balign 4; long: .string "0123456789"; .balign 4; odd: .string "3456789"; .balign 4; even: .string "23"'
object main.c 'extern char abc[], bc[], c[], empty[], wide[], wide_tail[], odd[];
int main(void) {
  assert(AT(bc) == AT(abc) + 1 && AT(c) == AT(abc) + 2 && !*empty && !strcmp(abc, "ab\177"));
  assert(AT(wide_tail) == AT(wide) + 4);
  assert(AT(odd) % 4 == 0 && !strcmp(odd, "3456789"));
}' -g
works main.o strings.o -Wl,-O2
has 'type = int \(void\)' debugger prog 'ptype main'
$CC main.o strings.o -Wl,-O2,--threads=1 -o alone
cmp prog alone
