# GCC's -r gives intermediate code again, unless machine code is among the inputs.
object one.c 'int one(void) { return 1; }' -O2 -flto
object two.c 'int two(void) { return 2; }' -O2 -flto
object native.c 'int two(void) { return 2; }'
object main.c 'int one(void), two(void); int main(void) { return one() + two() != 3; }' -O2 -flto
$CC -flto -r one.o two.o -o part.o
works -O2 -flto main.o part.o
lacks ' one$' nm prog
$CC -flto -r one.o native.o -o part.o
works -O2 -flto main.o part.o
"$LD" -r one.o two.o -o part.o
works -O2 -flto main.o part.o
