# Defining a name that libc defines exports it, so libc's own calls arrive there.
object main.c 'static char heap[1 << 16] __attribute__((aligned(16))); static size_t used;
void *malloc(size_t n) { void *p = heap + used; used += (n + 15) & -16; return p; } void free(void *p) {}
int main(void) { char *copy = strdup("x"); assert(copy >= heap && copy < heap + sizeof heap); }' -fno-builtin -ffunction-sections
works main.o -Wl,--gc-sections
