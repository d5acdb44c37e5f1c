# Repeating an archive, even as a whole archive after a plain mention, defines nothing twice.
member one.c 'int one(void) { return 1; }'
object main.c 'int one(void); int main(void) { return one() != 1; }'
works main.o -L. -lone libone.a ./libone.a -lone
works -Wl,--whole-archive libone.a -Wl,--no-whole-archive main.o libone.a
