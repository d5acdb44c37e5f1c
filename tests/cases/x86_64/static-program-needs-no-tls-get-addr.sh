# The dynamic models are relaxed away in a program, so the call's target may be missing.
object main.c '__thread int a; static __thread int b, c; int f(void) { return a + b++ + c++; } int main(void) { return 0; }' -O2 -fPIC
start_object
works_without_libc main.o
lacks call code_of f prog
