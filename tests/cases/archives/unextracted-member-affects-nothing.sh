# The visibility, COMDATs and stack needs of a member that stays out do not reach the output.
object unused.cc 'extern "C" __attribute__((visibility("hidden"))) int api(); inline int twin() { return 1; }
int unused() { return api() + twin(); }' -fPIC -Wa,--execstack
ar rcs libunused.a unused.o
object api.cc 'inline int twin() { return 2; } extern "C" int api() { return twin(); }' -fPIC
$CC -shared libunused.a api.o -o libapi.so
has 'GNU_STACK.* RW ' readelf -l libapi.so
object main.c 'int api(void); int main(void) { return api() != 2; }'
works main.o libapi.so
