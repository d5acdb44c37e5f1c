# Copies of an inline function may differ in size; only the winner's unwind record and table remain.
shared='void thrower(); __attribute__((noinline)) inline int guard() { try { thrower(); } catch (int n) { return n; } return 0; }'
object a.cc "$shared"' int a() { return guard(); }' -O2
object main.cc "$shared"' void thrower() { throw 2; } int a(); int main() { return a() + guard() != 4; }'
works_as_cxx main.o a.o
works_as_cxx a.o main.o
lacks 'FDE.* pc=0{16}' readelf --debug-dump=frames prog
