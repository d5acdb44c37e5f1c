# A program must name the libraries that it uses itself, but not those that its libraries use.
library low.c 'int low(void) { return 1; }'
library high.c 'int low(void); int high(void) { return low(); }' liblow.so
object main.c 'int high(void); int main(void) { return high() != 1; }'
works main.o libhigh.so -Wl,-rpath-link,.
object direct.c 'int low(void); int direct(void) { return low(); }'
refused 'undefined.*low' $CC main.o direct.o libhigh.so -Wl,-rpath-link,.
