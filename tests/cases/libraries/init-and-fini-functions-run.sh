# -init and -fini name the functions for DT_INIT and DT_FINI, and keep them from collection.
library hooks.c '#define HIDDEN __attribute__((visibility("hidden")))
HIDDEN void up(void) { printf("up "); } HIDDEN void down(void) { printf("down"); }' \
  -ffunction-sections -Wl,-init,up,-fini=down,--gc-sections
empty_main
same 'up down' "$(works main.o -Wl,--no-as-needed libhooks.so)"
