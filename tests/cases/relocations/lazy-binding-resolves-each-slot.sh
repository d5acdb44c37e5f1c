# Hundreds of PLT entries each reach their own function, lazily or at once, and an unused one need not exist.
seq 300 | sed 's/.*/int f&(void) { return &; }/' >all.c
library many.c "$(cat all.c) void dropped(void) {}"
object main.c "$(sed 's/ {.*/;/' all.c) void dropped(void);
int main(int argc, char **argv) { if (argc > 1) dropped(); return $(seq 300 | sed 's/.*/f&() != & ||/') 0; }"
works main.o libmany.so -Wl,-z,now
works main.o libmany.so -Wl,-z,lazy
library many.c "$(cat all.c)"
run ./prog
