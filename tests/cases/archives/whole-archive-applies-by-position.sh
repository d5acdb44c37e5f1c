# --whole-archive loads every member until it is turned off.
member in.c '__attribute__((constructor)) static void hello(void) { printf("in"); }'
member out.c '__attribute__((constructor)) static void hello(void) { printf("out"); }'
empty_main
same in "$(works main.o -Wl,--whole-archive libin.a -Wl,--no-whole-archive libout.a)"
same in "$(works main.o -Wl,--push-state,--whole-archive libin.a -Wl,--pop-state libout.a)"
