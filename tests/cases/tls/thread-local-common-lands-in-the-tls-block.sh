# A thread-local common symbol is allocated in the TLS block, zeroed and aligned, with one copy per thread.
printf '.tls_common loose, 64, 32\n' > loose.s
cat > main.c <<'EOF'
#include <pthread.h>
extern __thread char loose[64];
__thread int neighbour = 5;
static void *check(void *unused) {
  char *volatile p = loose;
  assert((unsigned long)p % 32 == 0);
  for (int i = 0; i < 64; i++) assert(p[i]++ == 0);
  assert(neighbour == 5);
  return unused;
}
int main(void) {
  pthread_t thread;
  check(0);
  return pthread_create(&thread, 0, check, 0) || pthread_join(thread, 0);
}
EOF
$CC -Wa,--noexecstack main.c loose.s -pthread -o prog
run ./prog
