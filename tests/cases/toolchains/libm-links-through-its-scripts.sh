# glibc's libm.so and libm.a are scripts on x86-64, and its functions are IFUNCs.
object main.c '#include <math.h>
int main(int argc, char **argv) { printf("%.3f", exp(argc) + floor(argc * 1.5)); }'
for kind in -pie -static; do same 3.718 "$(works $kind main.o -lm -lpthread -ldl -lrt)"; done
