# Each file's static is its own, and is listed after that file's name.
object a.c 'static int n = 1; int a(void) { return n; }'
object b.c 'static int n = 2; int b(void) { return n; }'
object main.c 'int n = 4, a(void), b(void); int main(void) { return a() + b() + n != 7; }'
works main.o a.o b.o
same 'a.c n b.c n' "$(readelf -s prog | awk '$5 == "LOCAL" && $8 ~ /^([ab]\.c|n)$/ { print $8 }' | xargs)"
