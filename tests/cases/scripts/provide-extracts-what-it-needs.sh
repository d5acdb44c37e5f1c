# A PROVIDE that is used loads the archive member that its value names, and one that is not loads nothing.
start_object
object main.c 'int timer(void); int main(void) { return timer(); }'
member fallback.c 'int fallback(void) { return 7; }'
member spare.c 'int spare(void) { return 8; }'
echo 'PROVIDE(timer = handler); PROVIDE(handler = fallback); PROVIDE(uart = spare);' >handlers.ld
exits 7 works_without_libc main.o libfallback.a libspare.a handlers.ld --gc-sections
lacks spare nm prog
