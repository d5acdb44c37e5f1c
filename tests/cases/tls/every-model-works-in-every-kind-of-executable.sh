# Each access model finds the same variables, and each thread starts from their initial values.
cat >main.c <<'EOF'
#include <pthread.h>
__thread int set = 5, unset;
int add(void), *place(void);
static void *check(void *unused) { assert(place() == &set && add() == 7 && set == 6 && unset == 1); return 0; }
int main(void) { pthread_t t; check(0); return pthread_create(&t, 0, check, 0) || pthread_join(t, 0); }
EOF
$CC -c main.c
for model in global-dynamic local-dynamic initial-exec local-exec; do
  object use.c 'extern __thread int set, unset; static __thread int a = 1, b = 1;
int add(void) { return (set += a++) + (unset += b++); } int *place(void) { return &set; }' -O2 -fPIC -ftls-model=$model
  for kind in -no-pie -pie -static -static-pie; do works $kind main.o use.o; done
done
