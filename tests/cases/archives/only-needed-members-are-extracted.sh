# A member is linked if it defines something needed, directly or through another member.
object first.c 'int second(void); int first(void) { return second(); }'
object second.c 'int second(void) { return 2; }'
object unused.c 'int missing(void); int unused(void) { return missing(); }'
ar rcs liball.a second.o unused.o first.o
object main.c 'int first(void); int main(void) { return first() != 2; }'
works main.o liball.a
lacks unused nm prog
