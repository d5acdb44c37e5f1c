# A shared library offers a function and a variable, and calls libc itself.
library greet.c 'int greetings; void greet(void) { greetings++; puts("hello"); }'
object main.c 'extern int greetings; void greet(void); int main(void) { greet(); return greetings != 1; }'
same hello "$(works main.o -L. -lgreet)"
lacks 'INTERP|Flags:.*PIE' readelf -ld libgreet.so
said 'SONAME.*libgreet.so'
