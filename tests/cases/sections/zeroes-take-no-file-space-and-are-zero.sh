# .bss is absent from the file, and its start is clear though it shares a page with other bytes.
object main.c 'char data[5] = "abcd", zero[64 << 20];
int main(void) { for (int i = 0; i < 70000; i++) assert(!zero[i]); return zero[sizeof zero - 1]++; }' -g
works main.o
holds "$(stat -c %s prog) < 1 << 20"
