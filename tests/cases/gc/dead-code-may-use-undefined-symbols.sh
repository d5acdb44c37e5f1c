# An undefined symbol matters only where a live section needs it, and dead imports get no PLT entry.
object main.c 'void nowhere(void); void dead(void) { nowhere(); getchar(); } int main(void) {}' -ffunction-sections
refused nowhere $CC main.o
works main.o -Wl,--gc-sections
lacks getchar readelf -r prog
