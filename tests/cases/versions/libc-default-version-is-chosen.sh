# Where libc has several versions of a function, the newest is bound.
# only: x86_64
object main.c '#include <stdlib.h>
int main(void) { return !realpath("/", 0); }'
works main.o
has 'realpath@GLIBC_2\.3$' nm -D prog
