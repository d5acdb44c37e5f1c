# The debug information of a lost COMDAT copy does not confuse the debugger.
printf 'inline int twice(int x) {\n  return 2 * x;\n}\n' >twice.h
object a.cc '#include "twice.h"
int a() { return twice(1); }' -g
object main.cc '#include "twice.h"
int a(); int main() { return a() != twice(1); }' -g
works main.o a.o
has 'Breakpoint 1 at .*twice.h, line 2' debugger prog 'break twice'
never_said locations
