# Listed symbols, local ones too, come first and in order; a missing one gets a warning.
object main.c 'void a(void) {} static void b(void) {} void c(void) { b(); } int x = 1, y = 2; int main(void) {}' -ffunction-sections -fdata-sections
printf 'c\n# a comment\n\nb\ny\nabsent\n' >order
has 'no such symbol: absent' works main.o -Wl,--symbol-ordering-file=order
in_order prog c b a main y x
silent works main.o -Wl,--symbol-ordering-file=order,--no-warn-symbol-ordering
