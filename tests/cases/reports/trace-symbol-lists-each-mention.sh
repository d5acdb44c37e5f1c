# -y shows who refers to a symbol and who defines it.
library shared.c 'int value;'
object main.c 'extern int value; int main(void) { return value; }'
object def.c 'int value = 0;'
has 'main\.o: reference to value' $CC main.o libshared.so def.o -Wl,-y,value
said 'def\.o: definition of value' 'libshared\.so: .*definition of value'
