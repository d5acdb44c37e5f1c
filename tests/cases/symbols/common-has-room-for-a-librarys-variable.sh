# A common symbol that overrides a library's larger variable is given the larger size.
library data.c 'char block[4096] = { 1 }; void fill(void) { memset(block, 7, sizeof block); }'
object main.c 'char before, block[8], after; void fill(void); int main(void) { fill(); return before + after; }' -fcommon
works main.o libdata.so
has '0*1000 B block' nm -DS prog
