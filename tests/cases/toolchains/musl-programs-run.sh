# musl starts up, relocates and sets up threads in its own way.
# only: x86_64
cat >main.c <<'EOF'
#include <pthread.h>
#include <stdio.h>
__thread int mine = 4, zero;
static int ready;
__attribute__((constructor)) static void up(void) { ready = 1; }
static void *show(void *unused) { fprintf(stdout, "%d", mine++ + zero + ready); return 0; }
int main(void) { pthread_t t; show(0); pthread_create(&t, 0, show, 0); return pthread_join(t, 0); }
EOF
for kind in -pie -no-pie -static '-static -Wl,--gc-sections'; do
  musl-gcc -B"$LD_DIR" $kind main.c -o prog
  same 55 "$(run ./prog)"
done
