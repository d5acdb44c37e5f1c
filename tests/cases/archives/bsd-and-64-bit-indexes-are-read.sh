# llvm-ar's other formats link as GNU's does.
object a_rather_long_member_name.c 'int one(void) { return 1; }'
llvm-ar-19 --format=bsd rcs libbsd.a a_rather_long_member_name.o
SYM64_THRESHOLD=1 llvm-ar-19 rcs lib64.a a_rather_long_member_name.o
object main.c 'int one(void); int main(void) { return one() != 1; }'
works main.o libbsd.a
works main.o lib64.a
