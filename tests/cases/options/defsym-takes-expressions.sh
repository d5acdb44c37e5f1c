# --defsym may add to a symbol, extract it from an archive, and override a definition.
member table.c 'int table[] = {1, 2, 3};'
object main.c 'extern int third; int main(void) { return third != 3; }'
works main.o '-Wl,--defsym,third=table+2*4' libtable.a
object third.c 'int third = 9;'
works main.o third.o -Wl,--defsym=third=table+8 libtable.a
refused nowhere $CC main.o -Wl,--defsym=third=nowhere
