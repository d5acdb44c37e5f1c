# -u, hidden references and versioned references are left for the next link.
object main.c '__attribute__((visibility("hidden"))) int inner(void); int old(void); __asm__(".symver old, api@V1");
int main(void) { return inner() + old() != 3; }'
"$LD" -r -u wanted main.o -o part.o
has 'GLOBAL HIDDEN +UND inner' readelf -s part.o
said 'GLOBAL .* UND wanted' 'UND api@V1'
echo 'V1 { api; };' >api.map
library api.c 'int api(void) { return 2; }' -Wl,--version-script=api.map
object inner.c 'int inner(void) { return 1; }'
member wanted.c 'int wanted;'
works part.o inner.o libapi.so libwanted.a
has ' B wanted' nm prog
