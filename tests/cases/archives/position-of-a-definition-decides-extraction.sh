# A reference extracts a member unless the definition was loaded before the two met.
member lazy.c 'int pick(void) { return 1; } int came_along;'
object def.c '__attribute__((weak)) int pick(void) { return 2; }'
object main.c 'int pick(void); int main(void) { return pick(); }'
exits 1 works main.o liblazy.a def.o
exits 2 works liblazy.a def.o main.o
exits 2 works main.o def.o liblazy.a
lacks came_along nm prog
