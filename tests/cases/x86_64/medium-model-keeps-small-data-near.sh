# Large sections lie apart, so that 3 GiB of them leave ordinary data within reach of the code.
object big.c 'char big[3UL << 30]; char filled[100000] = {1}; const char table[100000] = {2};
int touch(void) { return ++big[sizeof big - 1] + filled[0] + *(volatile char *)table; }' -mcmodel=medium
object main.c 'int small, touch(void); int main(void) { small++; return touch() != 4; }'
works big.o main.o
works -no-pie big.o main.o
