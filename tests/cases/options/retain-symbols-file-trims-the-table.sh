# Only the listed symbols stay in .symtab.
object main.c 'int kept, dropped; int main(void) {}'
printf 'kept\nmain\n' >list
works main.o -Wl,--retain-symbols-file=list
has kept nm prog
never_said dropped
