# C and C++ disagree on a name, in either direction.
object plain.c 'void helper(int n) {}'
object main.cc 'void helper(int); int main() { helper(1); }'
refused 'did you mean: extern "C" helper' $CC main.o plain.o
object mangled.cc 'void helper(int) {}'
object main.c 'void helper(int); int main(void) { helper(1); }'
refused 'did you mean to declare helper\(int\) as extern "C"' $CC main.o mangled.o
