# Past 65,279 sections, indexes move to .symtab_shndx and the count to the first header.
seq 70000 | sed 's/.*/.section .data.v&,"aw"; .globl v&; v&: .long &/' >many.s
$CC -Wa,--noexecstack -c many.s
object main.c 'extern int v1, v65521, v65522, v70000; int main(void) { return v1 + v65521 + v65522 + v70000 != 201044; }'
works main.o many.o
works main.o many.o -Wl,--gc-sections
