# Objects between --start-lib and --end-lib behave as an archive's members.
object used.c 'int used(void) { return 1; }'
object spare.c 'int used(void) { return 2; } int spare;'
object main.c 'int used(void); int main(void) { return used() != 1; }'
works main.o -Wl,--start-lib used.o spare.o -Wl,--end-lib
lacks spare nm prog
