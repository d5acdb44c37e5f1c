# Only the dynamic symbol table of a library counts.
library one.c 'static int inner(void) { return 1; } int one(void) { return inner(); }'
strip libone.so
object main.c 'int one(void); int main(void) { return one() != 1; }'
works main.o libone.so
