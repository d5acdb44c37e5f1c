# A shared definition stops extraction from a later archive, but not from an earlier one.
library shared.c 'int pick(void) { return 1; }'
member static.c 'int pick(void) { return 2; }'
object main.c 'int pick(void); int main(void) { return pick(); }'
exits 1 works main.o libshared.so libstatic.a
exits 2 works main.o libstatic.a libshared.so
