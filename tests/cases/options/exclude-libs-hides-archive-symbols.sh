# Symbols from the named archives are not exported.
member a.c 'int a;' -fPIC
member b.c 'int b;' -fPIC
object api.c 'extern int a, b; int api(void) { return a + b; }' -fPIC
link() { $CC -shared api.o -L. -la -lb "$@" -o lib.so; exports lib.so; }
same 'api b' "$(link -Wl,--exclude-libs,liba.a)"
same api "$(link -Wl,--exclude-libs=liba.a:libb.a)"
same api "$(link -Wl,--exclude-libs=ALL)"
