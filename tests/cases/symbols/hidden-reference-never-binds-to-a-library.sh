# A hidden symbol must be defined in this output, though an archive may still supply it.
library def.c 'int inner(void) { return 1; }'
member own.c 'int inner(void) { return 2; }'
object main.c '__attribute__((visibility("hidden"))) int inner(void); int main(void) { return inner(); }'
refused 'hidden symbol.*inner|undefined reference to .inner' $CC main.o libdef.so
exits 2 works main.o libdef.so libown.a
