# A listed symbol can still be interposed under -Bsymbolic.
library lib.c 'int f(void) { return 1; } int g(void) { return 1; } int ask(void) { return f() * 10 + g(); }' \
  -Wl,-Bsymbolic,--export-dynamic-symbol=f
object main.c 'int f(void) { return 2; } int g(void) { return 2; } int ask(void); int main(void) { return ask(); }'
exits 21 works main.o liblib.so
