# A library that only dead code uses is dropped; one that is also named plainly stays.
library extra.c 'int extra(void) { return 1; }'
object main.c 'int extra(void); int dead(void) { return extra(); } int main(void) {}' -ffunction-sections
works main.o -Wl,--as-needed libextra.so
same libextra.so "$(needed prog)"
works main.o -Wl,--gc-sections,--as-needed libextra.so
same '' "$(needed prog)"
works main.o -Wl,--gc-sections,--as-needed libextra.so -Wl,--no-as-needed libextra.so
same libextra.so "$(needed prog)"
