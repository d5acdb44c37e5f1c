# libc unwinds through the program for pthread_exit and backtrace.
cat >main.c <<'EOF'
#include <execinfo.h>
#include <pthread.h>
static int cleaned;
static void clean(int *unused) { cleaned = 1; }
static void *leave(void *unused) { __attribute__((cleanup(clean))) int x; pthread_exit(0); }
static int depth(int n) { void *frames[32]; return n ? depth(n - 1) : backtrace(frames, 32); }
int main(void) { pthread_t t; pthread_create(&t, 0, leave, 0); pthread_join(t, 0); assert(cleaned && depth(5) == depth(0) + 5); }
EOF
works -fexceptions main.c
works -fexceptions -static main.c
