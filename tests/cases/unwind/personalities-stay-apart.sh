# Common records that differ only in their personality's relocation are not merged.
object cleanup.c 'extern int cleaned; void thrower(void); static void clean(int *p) { cleaned++; }
void through_c(void) { __attribute__((cleanup(clean))) int x; thrower(); }' -fexceptions
object main.cc 'extern "C" { int cleaned; void through_c(); void thrower() { throw 1; } }
int main() { try { through_c(); } catch (int) { return cleaned != 1; } return 1; }'
works_as_cxx cleanup.o main.o
works_as_cxx main.o cleanup.o
