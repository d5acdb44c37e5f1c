# A member that one named library supplies may name the next, and a missing one names the object.
needs() { printf '#pragma comment(lib, "%s")\n%s\n' "$2" "$3" >$1.c; $CLANG -c $1.c; ar rcs lib$1.a $1.o; }
member two.c 'int two(void) { return 2; }'
needs one libtwo.a 'int two(void); int one(void) { return two() - 1; }'
needs main one 'int one(void); int main(void) { return one() != 1; }'
works main.o -L.
refused 'main\.o: unable to find library from dependent library specifier: one' $CC main.o
$CLANG -flto main.c -L. -o prog
run ./prog
