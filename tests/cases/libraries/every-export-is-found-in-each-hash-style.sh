# The loader finds each of many symbols, and no others, through either hash table.
seq 2000 | sed 's/.*/int sym& = &;/' >many.c
$CC -fPIC -c many.c
object main.c '#include <dlfcn.h>
int main(void) { void *lib = dlopen("./libmany.so", RTLD_NOW); char name[20]; assert(lib);
  for (int i = 1; i <= 2100; i++) { sprintf(name, "sym%d", i); int *p = dlsym(lib, name); assert(i > 2000 ? !p : *p == i); } }'
for style in gnu sysv both; do
  $CC -shared many.o -Wl,--hash-style=$style -o libmany.so
  works main.o -Wl,--hash-style=$style
done
has '\(HASH\)' readelf -d libmany.so
said GNU_HASH
