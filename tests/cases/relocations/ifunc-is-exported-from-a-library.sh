# Exported, hidden and static IFUNCs work inside a library, from its data, and from outside.
library lib.c 'static int impl(void) { return 3; } static void *choose(void) { return impl; }
int open_f(void) __attribute__((ifunc("choose")));
static int own(void) __attribute__((ifunc("choose"))); int (*stored)(void) = own;
int inside(void) { return own() + stored() + open_f(); }' -ffunction-sections -Wl,--gc-sections
has 'IFUNC.* open_f' llvm-readelf-19 --dyn-syms liblib.so
object main.c 'int open_f(void), inside(void); int main(void) { return open_f() + inside() != 12; }'
works main.o liblib.so
