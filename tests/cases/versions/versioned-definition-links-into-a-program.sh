# Static libraries keep their .symver directives, and programs have no version script.
member impl.c 'int new(void) { return 2; } int old(void) { return 1; } __asm__(".symver new, rate@@V2; .symver old, rate@V1");'
object main.c 'int rate(void); int main(void) { return rate() != 2; }'
works main.o libimpl.a
works -static main.o libimpl.a
