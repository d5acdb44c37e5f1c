# gcc can link bitcode, but not together with its own intermediate code.
echo 'int one(void) { return 1; }' >one.c
$CLANG -O2 -flto -c one.c
object main.c 'int one(void); int main(void) { return one() != 1; }'
works main.o one.o
refused 'cannot be mixed' $CC -flto main.c one.o
