# A copied variable that points into its library is copied after the library's relocation, and found by dlsym.
library vars.c 'const char *name = "library"; void *where(void) { return &name; }'
object main.c '#include <dlfcn.h>
extern const char *name; void *where(void);
int main(void) { assert(!strcmp(name, "library") && where() == &name && dlsym(RTLD_DEFAULT, "name") == &name); }' -fno-pie
for style in gnu sysv; do works -no-pie main.o libvars.so -Wl,--hash-style=$style; done
