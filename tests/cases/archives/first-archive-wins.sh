# Of two archives or members that define a symbol, the earlier supplies it.
member one.c 'int pick(void) { return 1; }'
member two.c 'int pick(void) { return 2; }'
ar rcs libboth.a two.o one.o
object main.c 'int pick(void); int main(void) { return pick(); }'
exits 1 works main.o libone.a libtwo.a
exits 2 works main.o libtwo.a libone.a
exits 2 works main.o libboth.a
