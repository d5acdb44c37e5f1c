# The output needs extended section numbering too.
seq 70000 | sed 's/.*/.section .data.v&,"aw"; .globl v&; v&: .long &/' >many.s
$CC -Wa,--noexecstack -c many.s
"$LD" -r many.o -o part.o
object main.c 'extern int v1, v65521, v70000; int main(void) { return v1 + v65521 + v70000 != 135522; }'
works main.o part.o
