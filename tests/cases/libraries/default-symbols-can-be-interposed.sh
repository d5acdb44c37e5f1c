# A library reaches its own default-visibility symbols through the loader, and its protected ones directly.
library lib.c 'int open_f(void) { return 1; } int open_v = 1; int (*pointer)(void) = open_f;
__attribute__((visibility("protected"))) int own(void) { return 1; }
int ask(void) { return open_f() * 1000 + open_v * 100 + pointer() * 10 + own(); }'
object main.c 'int open_f(void) { return 2; } int open_v = 2; int own(void) { return 2; } int ask(void);
int main(void) { assert(ask() == 2221); }'
works main.o liblib.so
