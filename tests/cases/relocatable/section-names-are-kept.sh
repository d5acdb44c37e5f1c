# Function sections and constructor priorities mean the same after -r, and so does the stack note.
object a.c 'void dead(void) {} __attribute__((constructor(300))) static void late(void) { printf("3"); }' -ffunction-sections
object b.c '__attribute__((constructor(101))) static void early(void) { printf("1"); }'
object main.c '__attribute__((constructor(200))) static void middle(void) { printf("2"); } int main(void) {}'
"$LD" -r a.o b.o -o part.o
same 123 "$(works main.o part.o -Wl,--gc-sections)"
lacks dead nm prog
same 1 "$(readelf -S part.o | grep -c GNU-stack)"
