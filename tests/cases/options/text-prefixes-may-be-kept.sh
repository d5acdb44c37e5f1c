# -z keep-text-section-prefix leaves hot and cold code in sections of their own.
object main.c '__attribute__((section(".text.hot.a"))) void a(void) {} __attribute__((section(".text.unlikely.b"))) void b(void) {} int main(void) {}'
works main.o -Wl,-z,keep-text-section-prefix
same '.text.hot .text.unlikely' "$(section_of a prog) $(section_of b prog)"
