# Initial-exec offsets of local and global variables come from the loader, and the library says that it needs them.
library vars.c '__thread int open_v = 1; static __thread int own = 20, zero;
int sum(void) { return open_v++ + own++ + zero++; }' -ftls-model=initial-exec
has STATIC_TLS readelf -d libvars.so
object main.c '__thread char mine[100] = {1}; int sum(void); int main(void) { assert(sum() == 21 && sum() == 24); }'
works main.o libvars.so
