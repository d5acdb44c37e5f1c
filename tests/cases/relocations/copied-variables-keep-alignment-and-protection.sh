# A copy is as aligned as the original, and a copy of a constant is read-only.
library vars.c 'char pad = 1; __attribute__((aligned(256))) char wide[300] = {7}; const int constant = 5;'
object main.c 'extern char pad, wide[]; extern const int constant;
int main(int argc, char **argv) { assert(pad == 1 && AT(wide) % 256 == 0 && wide[0] == 7 && constant == 5);
  if (argc > 1) *(int *)AT(constant) = 6; }' -fno-pie
works -no-pie main.o libvars.so -Wl,-z,relro
has COPY readelf -r prog
exits 139 run ./prog write
