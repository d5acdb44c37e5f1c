# A group may be named by a local, section or overridden symbol, or not be a COMDAT; it still replaces its twin.
groups='.section .data.a,"awG",%progbits,only_a_name,comdat; .globl a; a: .quad a
.section .data.b,"awG",%progbits,.data.b,comdat; .globl b; b: .quad b
.section .data.c,"awG",%progbits,c,comdat; .weak c; .globl d; c: d: .quad d'
object one.s "$groups"'; .section .data.e,"awG",%progbits,plain; .quad a'
object two.s "$groups"
object strong.s '.data; .globl c; c: .quad 0'
object main.c 'extern void *a, *b, *d; int main(void) { return a != &a || b != &b || d != &d; }'
"$LD" -r -x strong.o one.o -o part.o
has '\[only_a_name\] contains 2' readelf -g part.o
said '\[\.data\.b\]' '\[c\]' '^group section .*\[plain\]'
never_said Warning
works main.o part.o two.o
works main.o two.o part.o
$TRIPLE-gcc main.o two.o part.o -o by-gnu-ld
run ./by-gnu-ld
