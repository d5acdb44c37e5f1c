# Members are told apart by position: their names may repeat, or be long, and their sizes may be odd.
mkdir a b
object a/util.c 'int one(void) { return 1; }'
object b/util.c 'int two(void) { return 2; }'
object a_member_with_a_very_long_name.c 'int three(void) { return 3; }'
printf x >>a/util.o
ar qcs libx.a a/util.o b/util.o a_member_with_a_very_long_name.o
object main.c 'int one(void), two(void), three(void); int main(void) { return one() + two() + three() != 6; }'
works main.o libx.a
works main.o -Wl,--whole-archive libx.a -Wl,--no-whole-archive
