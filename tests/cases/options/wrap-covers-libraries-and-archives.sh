# --wrap works on imports, extracts the wrapper and the original, and ignores names that nothing uses.
member real.c 'int fetch(void) { return 1; }'
member wrapper.c 'int __real_fetch(void); int __wrap_fetch(void) { return __real_fetch() + 10; }'
object main.c 'int fetch(void), __real_puts(const char *); int __wrap_puts(const char *s) { return __real_puts("wrapped"); }
int main(void) { puts("plain"); return fetch() != 11; }'
for kind in -pie -static; do
  same wrapped "$(works $kind main.o libwrapper.a libreal.a -Wl,--wrap=fetch,--wrap,puts,--wrap=unused,--wrap=fetch,--gc-sections)"
done
refused 'undefined.*__wrap_fetch' $CC main.o libreal.a -Wl,--wrap=fetch,--wrap=puts
