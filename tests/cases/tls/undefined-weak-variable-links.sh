# Libraries such as glibc mention thread-local variables that may be absent.
echo 'extern __thread int absent __attribute__((weak)); int main(int argc, char **argv) { return argc > 1 ? absent : 0; }' >main.c
works_in_every_kind main.c
works -fPIC main.c
