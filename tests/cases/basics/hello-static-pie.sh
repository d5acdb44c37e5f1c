# A static PIE relocates itself, so it has a dynamic section but no loader and no libraries.
object main.c 'const char *text = "hello"; int main(void) { puts(text); }'
same hello "$(works -static-pie main.o)"
lacks 'INTERP|NEEDED' readelf -ld prog
said DYNAMIC
