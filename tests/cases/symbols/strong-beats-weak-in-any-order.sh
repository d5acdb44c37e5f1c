# A strong definition wins everywhere, also for references from the weak one's own file; of two weak ones the first does.
object weak1.c '__attribute__((weak)) int pick(void) { return 1; } int main(void) { return pick(); }'
object weak2.c '__attribute__((weak)) int pick(void) { return 2; }'
object strong.c 'int pick(void) { return 3; }'
exits 3 works weak1.o strong.o weak2.o
exits 3 works strong.o weak1.o
exits 1 works weak1.o weak2.o
exits 2 works weak2.o weak1.o
