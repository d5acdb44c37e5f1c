# Even a weak definition in an object wins over a library's, and the library then uses it too.
library pick.c 'int pick(void) { return 1; } int ask(void) { return pick(); }'
object main.c '__attribute__((weak)) int pick(void) { return 2; } int ask(void); int main(void) { return pick() + ask() != 4; }'
works libpick.so main.o -Wl,--no-as-needed libpick.so
works main.o libpick.so
