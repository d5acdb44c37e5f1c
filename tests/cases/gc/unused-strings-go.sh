# Strings that only dead code uses leave a merged section.
object main.c 'void dead(void) { puts("dead words"); } int main(void) { puts("live words"); }' -O2
$CLANG -O2 -ffunction-sections -c main.c
same 'live words' "$(works main.o -Wl,--gc-sections)"
lacks 'dead words' strings -a prog
