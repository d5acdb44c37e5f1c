# Code that is not position-independent cannot go into a library or a PIE.
object fixed.c 'int value; int *get(void) { return &value; } int main(void) {}' -fno-pie
refused "relocation R_.* 'value'.*recompile with -fPIC" $CC -shared fixed.o
said 'fixed\.o'
object narrow.s '.data; .long main'
empty_main
refused 'recompile with -fPIC' $CC -pie main.o narrow.o
