# GCC's plugin inlines across files and drops what nothing outside needs, in every kind of output.
object add.c 'int add(int a, int b) { return a + b; } int spare(void) { return 1; }' -O2 -flto -fPIC
object main.c 'int add(int, int); int main(int argc, char **argv) { return add(argc, 2) != 3; }' -O2 -flto -fPIC
for kind in -pie -static; do
  works -O2 -flto $kind main.o add.o
  lacks ' (add|spare)$' nm prog
done
$CC -O2 -flto -shared add.o -o libadd.so
same 'add spare' "$(exports libadd.so)"
