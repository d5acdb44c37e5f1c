# Archives that need each other link inside a group, in either spelling.
object a1.c 'int b(void); int a(void) { return b(); }'
object a2.c 'int c(void) { return 3; }'
member b.c 'int c(void); int b(void) { return c(); }'
ar rcs liba.a a1.o a2.o
object main.c 'int a(void); int main(void) { return a() != 3; }'
works main.o -Wl,--start-group liba.a libb.a -Wl,--end-group
works main.o '-Wl,-(' liba.a libb.a '-Wl,-)'
