# glibc finds its stream tables and exit hooks through section bounds.
object main.c '#include <stdlib.h>
static void bye(void) { printf("%.1f", strtod("2.5", 0)); } int main(void) { atexit(bye); }'
for kind in -static -static-pie; do same 2.5 "$(works $kind main.o -Wl,--gc-sections)"; done
