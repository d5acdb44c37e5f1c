# A library opened at run time binds to the program, and runs its constructor, destructor and atexit handler.
library plugin.c '#include <stdlib.h>
void note(const char *); static void bye(void) { note("atexit "); }
__attribute__((constructor)) static void up(void) { note("up "); atexit(bye); }
void work(void) { note("work "); }'
object main.c '#include <dlfcn.h>
void note(const char *text) { printf("%s", text); }
int main(void) { void *p = dlopen("./libplugin.so", RTLD_LAZY); ((void (*)(void))dlsym(p, "work"))(); dlclose(p); note("end"); }'
same 'up work atexit end' "$(works main.o -rdynamic)"
