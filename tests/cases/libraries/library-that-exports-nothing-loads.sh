# Empty symbol and hash tables are still well formed.
object empty.s ''
"$LD" -shared empty.o --hash-style=both -o libempty.so
object main.c '#include <dlfcn.h>
int main(void) { void *lib = dlopen("./libempty.so", RTLD_NOW); assert(lib && !dlsym(lib, "x")); }'
works main.o -Wl,--no-as-needed libempty.so
