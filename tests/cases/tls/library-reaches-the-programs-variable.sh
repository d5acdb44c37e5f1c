# A program exports the thread-local variables that its libraries use or also define.
library user.c 'extern __thread int mine; __thread int both = 1; int sum(void) { return mine + both; }'
object main.c '__thread int first = 9, mine = 20, both = 3; int sum(void); int main(void) { mine++; return sum() != 24; }'
works main.o libuser.so
