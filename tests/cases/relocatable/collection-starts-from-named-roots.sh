# -r --gc-sections keeps what -u reaches, and -S strips debug sections with their relocations.
object a.c 'void dead(void) {} static int leaf(void) { return 0; } int main(void) { return leaf(); }' -g -ffunction-sections
"$LD" -r --gc-sections -u main -S a.o -o part.o
lacks 'dead|debug' readelf -Ss part.o
works part.o
