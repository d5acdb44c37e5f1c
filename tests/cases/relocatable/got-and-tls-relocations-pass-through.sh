# Nothing is relaxed early, so the result can still go into a library.
object a.c '__thread int a = 1; static __thread int own = 2; int value = 3; int get_a(void) { return a + own++ + value; }' -O2 -fPIC
object b.c 'static __thread int own = 20; int get_b(void) { return own++; }' -O2 -fPIC
object main.c 'int get_a(void), get_b(void); int main(void) { return get_a() + get_b() != 26; }'
$CC -r a.o b.o -o part.o
works main.o part.o
$CC -shared part.o -o libpart.so
works main.o libpart.so
