# Pointers in .tdata are relocated before each thread copies them.
cat >main.c <<'EOF'
#include <pthread.h>
int target;
__thread int *pointer = &target;
static void *check(void *unused) { assert(pointer == &target); return 0; }
int main(void) { pthread_t t; check(0); return pthread_create(&t, 0, check, 0) || pthread_join(t, 0); }
EOF
works main.c
works -fdata-sections -Wl,--gc-sections main.c
