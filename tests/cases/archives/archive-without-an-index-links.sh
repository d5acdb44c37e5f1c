# An archive that never saw ranlib still offers its members.
object one.c 'int one(void) { return 1; }'
object other.c 'int other;'
ar rcS libone.a other.o one.o
object main.c 'int one(void); int main(void) { return one() != 1; }'
works main.o libone.a
lacks other nm prog
