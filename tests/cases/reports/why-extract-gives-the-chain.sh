# Each extracted member is listed with the file and symbol that asked for it.
start_object
member main.c 'int low(void); int main(void) { return low(); }'
member low.c 'int low(void) { return 0; }'
member forced.c 'int forced;'
works_without_libc libmain.a liblow.a libforced.a -u forced --why-extract=why
has $'^reference\textracted\tsymbol$' cat why
said $'^start.o\tlibmain.a\\(main.o\\)\tmain$' $'^libmain.a\\(main.o\\)\tliblow.a\\(low.o\\)\tlow$' $'\tlibforced.a\\(forced.o\\)\tforced$'
has 'liblow' "$LD" start.o libmain.a liblow.a --why-extract=-
