# Thunks lie inside one huge output section, and lead to the PLT as well.
object filler.s '.text; .zero 50 << 20'
object first.c 'int last(void); int early(void) { return 1; } int main(void) { return last() != 3; }'
object middle.c 'int early(void); int middle(void) { return early() + (puts("middle") > 0); }'
object last.c 'int early(void), middle(void); int last(void) { puts("last"); return early() + middle(); }'
same $'last\nmiddle' "$(works first.o filler.o filler.o filler.o middle.o filler.o filler.o filler.o last.o)"
