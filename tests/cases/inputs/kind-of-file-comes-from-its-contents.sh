# Names do not matter: an object may be called .so and an archive .o.
object one.c 'int one(void) { return 1; }'
member two.c 'int two(void) { return 2; }'
mv one.o libone.so
mv libtwo.a two.o
object main.c 'int one(void), two(void); int main(void) { return one() + two() != 3; }'
works main.o -L. -lone two.o
same '' "$(needed prog)"
