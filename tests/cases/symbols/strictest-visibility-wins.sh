# A hidden or protected mention in any object narrows the symbol, and hidden ones become local.
object def.c 'int a = 1, b = 2, c = 3;' -fPIC
object use.c 'extern int a __attribute__((visibility("hidden"))), b __attribute__((visibility("protected")));
int sum(void) { return a + b; }' -fPIC
$CC -shared def.o use.o -o lib.so
same 'b c sum' "$(exports lib.so)"
has 'PROTECTED .* b$' readelf -s lib.so
said 'LOCAL .* a$'
