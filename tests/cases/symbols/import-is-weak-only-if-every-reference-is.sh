# The binding of an import comes from the references, never from the library's definition.
library def.c 'int a(void) { return 0; } int b(void) { return 0; } __attribute__((weak)) int c(void) { return 0; }'
object weak.c '__attribute__((weak)) int a(void), b(void); int both(void) { return a() + b(); }'
object main.c 'int b(void), c(void); int main(void) { return b() + c(); }'
works weak.o main.o libdef.so
has ' w a$' nm -D prog
said ' U b$' ' U c$'
