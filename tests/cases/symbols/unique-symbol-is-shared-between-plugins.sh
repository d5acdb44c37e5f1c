# STB_GNU_UNIQUE survives, so two libraries opened locally share an inline function's static.
for name in a b; do library $name.cc 'inline int &n() { static int v; return v; } extern "C" int bump() { return ++n(); }'; done
has UNIQUE llvm-readelf-19 --dyn-syms liba.so
object main.c '#include <dlfcn.h>
int bump(const char *name) { return ((int (*)(void))dlsym(dlopen(name, RTLD_NOW), "bump"))(); }
int main(void) { bump("./liba.so"); return bump("./libb.so") != 2; }'
works main.o
