# Libraries such as rlibs carry metadata beside their objects.
object one.c 'int one(void) { return 1; }'
echo 'not an object' >lib.rmeta
ar rcs libone.rlib lib.rmeta one.o
object main.c 'int one(void); int main(void) { return one() != 1; }'
works main.o libone.rlib
