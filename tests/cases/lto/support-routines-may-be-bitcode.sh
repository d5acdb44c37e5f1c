# A routine that only generated code calls is compiled too, though no module's symbols mention it.
start_object
echo 'void *memset(void *to, int byte, unsigned long n) { for (volatile char *p = to; n--;) *p++ = byte; return to; }' >set.c
echo 'char big[9999]; volatile int n = 9999; int main(void) { __builtin_memset(big, 7, n); return big[n - 1] != 7; }' >main.c
$CLANG -O2 -flto -fno-builtin -c set.c
$CLANG -O2 -flto -c main.c
works_without_libc main.o --start-lib set.o --end-lib
