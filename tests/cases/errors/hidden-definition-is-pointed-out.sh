# The symbol exists in a library that does not export it.
library inner.c '__attribute__((visibility("hidden"))) void inner(void) {}'
object main.c 'void inner(void); int main(void) { inner(); }'
refused 'undefined symbol: inner' $CC main.o libinner.so
said 'libinner\.so' 'hidden|not exported|local'
