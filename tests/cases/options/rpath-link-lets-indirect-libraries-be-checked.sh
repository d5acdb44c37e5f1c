# A library whose dependencies are unknown is trusted; -rpath-link makes them known.
mkdir lib
library low.c 'int low(void) { return 1; }'
library high.c 'int low(void), absent(void); int high(int n) { return n ? absent() : low(); }' liblow.so
mv liblow.so lib
object main.c 'int high(int); int main(void) { return high(0) != 1; }'
silent $CC main.o libhigh.so
refused 'undefined reference: absent' $CC main.o libhigh.so -Wl,-rpath-link,lib
never_said 'reference: low'
has 'warning: undefined reference: absent' $CC main.o libhigh.so -Wl,-rpath-link,lib,--warn-unresolved-symbols
