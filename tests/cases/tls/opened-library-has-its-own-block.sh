# Exported, hidden and static variables work after dlopen, in both dialects.
dialects='gnu gnu2'
[[ $ARCH == x86_64 ]] || dialects='trad desc'
object main.c '#include <dlfcn.h>
int main(void) { int (*sum)(void) = dlsym(dlopen("./libvars.so", RTLD_LAZY), "sum"); assert(sum() == 321 && sum() == 325); }'
for dialect in $dialects; do
  for level in -O0 -O2; do
    library vars.c '__thread int open_v = 1; __attribute__((visibility("hidden"))) __thread int inner = 20;
static __thread int own = 300, zero[5000]; int sum(void) { return open_v++ + inner++ + own++ + zero[4999]++; }' \
      $level -mtls-dialect=$dialect
    works main.o
  done
done
