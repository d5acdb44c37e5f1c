# A symbol that exists only as foo@V serves old programs and dlvsym, but no new plain reference.
echo 'V1 { global: gone; local: *; };' >lib.map
library old.c 'int impl(void) { return 5; } __asm__(".symver impl, gone@V1");' -ffunction-sections \
  -Wl,--version-script=lib.map,--gc-sections
object new.c 'int gone(void); int main(void) { return gone(); }'
refused 'undefined.*gone' $CC new.o libold.so
object main.c '#include <dlfcn.h>
int main(void) { return ((int (*)(void))dlvsym(dlopen("./libold.so", RTLD_NOW), "gone", "V1"))() != 5; }'
works main.o
