# Exports without a version take the soname as one.
library one.c 'int one(void) { return 1; }' -Wl,--default-symver
same one@@libone.so "$(exports libone.so)"
object main.c 'int one(void); int main(void) { return one() != 1; }'
works main.o libone.so
