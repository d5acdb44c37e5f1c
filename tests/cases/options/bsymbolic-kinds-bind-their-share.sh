# Each -Bsymbolic option binds its kinds of symbol inside the library.
object lib.c 'int f(void) { return 1; } __attribute__((weak)) int wf(void) { return 1; } int v = 1; __attribute__((weak)) int wv = 1;
int ask(void) { return f() * 1000 + wf() * 100 + v * 10 + wv; }' -fPIC
object main.c 'int f(void) { return 2; } int wf(void) { return 2; } int v = 2, wv = 2, ask(void); int main(void) { printf("%d", ask()); }'
answer() { $CC -shared lib.o "$@" -o liblib.so; works main.o liblib.so; }
same 1111 "$(answer -Wl,-Bsymbolic)"
same 1122 "$(answer -Wl,-Bsymbolic-functions)"
same 2222 "$(answer -Wl,-Bsymbolic,-Bno-symbolic)"
same 1222 "$(answer -Wl,-Bsymbolic-non-weak-functions)"
same 1212 "$(answer -Wl,-Bsymbolic-non-weak)"
