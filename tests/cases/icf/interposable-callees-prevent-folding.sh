# In a library, callers of two exported twins stay apart, since the program may replace either.
library lib.c 'int a(void) { return 1; } int b(void) { return 1; } int call_a(void) { return a(); } int call_b(void) { return b(); }' \
  -ffunction-sections -Wl,--icf=all
object main.c 'int b(void) { return 2; } int call_a(void), call_b(void); int main(void) { assert(call_a() == 1 && call_b() == 2); }'
works main.o liblib.so
