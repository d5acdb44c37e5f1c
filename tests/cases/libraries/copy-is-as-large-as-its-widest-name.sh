# A program that names only the start of a library's variable still copies all that the library uses.
library data.c 'char whole[64] = "a string that is much longer than its head";
asm(".globl head; .type head, %object; .size head, 4; .set head, whole");
int length(void) { return strlen(whole); }'
object main.c 'extern char head[]; int length(void); int main(void) { return head[0] == 97 ? length() : 1; }' -fno-pie
exits 42 works -no-pie main.o libdata.so
