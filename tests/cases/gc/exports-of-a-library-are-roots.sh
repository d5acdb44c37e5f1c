# Whatever a library exports is live; its hidden symbols are not.
library lib.c 'static int helper(void) { return 1; } int api(void) { return helper(); }
__attribute__((visibility("hidden"))) void dead(void) {}' -ffunction-sections -Wl,--gc-sections
lacks dead nm liblib.so
object main.c 'int api(void); int main(void) { return api() != 1; }'
works main.o liblib.so
