# A folded function is still as aligned as it asked to be.
object main.c 'int loose(void) { return 5; } __attribute__((aligned(1024))) int firm(void) { return 5; }
int main(void) { assert(AT(firm) % 1024 == 0 && loose() == firm()); }' -ffunction-sections
works main.o -Wl,--icf=all
