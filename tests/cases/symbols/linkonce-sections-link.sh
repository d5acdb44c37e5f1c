# Old compilers and glibc's assembly mark duplicates by section name, with weak symbols.
object a.s '.section .gnu.linkonce.d.once,"aw"; .weak once; .balign 4; once: .long 9'
cp a.o b.o
object main.c 'extern int once; int main(void) { return once != 9; }'
works main.o a.o b.o
