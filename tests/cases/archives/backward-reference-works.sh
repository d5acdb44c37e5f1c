# An archive also serves the files that follow it.
member low.c 'int low(void) { return 2; }'
member high.c 'int low(void); int high(void) { return low(); }'
object main.c 'int high(void); int main(void) { return high() != 2; }'
works liblow.a libhigh.a main.o
