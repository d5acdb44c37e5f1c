# A thread-local access to an ordinary variable would corrupt memory.
object def.c 'int value;'
object main.c 'extern __thread int value; int main(void) { return value; }'
refused 'TLS.*value|value.*TLS' $CC main.o def.o
