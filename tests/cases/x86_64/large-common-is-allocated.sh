# SHN_X86_64_LCOMMON is a common symbol too.
object main.c 'char big[1 << 20]; int main(void) { return big[sizeof big - 1]++; }' -mcmodel=medium -fcommon
has LARGE_COM readelf -s main.o
works main.o
