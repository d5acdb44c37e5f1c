# GCC's bytecode is named as the cause, instead of a missing main.
object slim.c 'int main(void) { return 0; }' -flto
start_object
refused 'slim\.o.*(plugin|LTO)' "$LD" start.o slim.o
