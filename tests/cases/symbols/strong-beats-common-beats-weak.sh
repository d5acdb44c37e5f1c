# A tentative definition yields to a real one, and overrides a weak one.
object main.c 'int value; int main(void) { return value; }' -fcommon
object weak.c '__attribute__((weak)) int value = 1;'
object strong.c 'int value = 2;'
works weak.o main.o
works main.o weak.o
exits 2 works main.o strong.o
exits 2 works strong.o main.o
