# A library's undefined weak symbol stays weak in its dynamic table, for the program to fill or not.
library probe.c '__attribute__((weak)) int hook(void); int probe(void) { return hook ? hook() : 1; }'
has ' w hook' nm -D libprobe.so
object main.c 'int probe(void); int main(void) { return probe(); }'
object hook.c 'int hook(void) { return 2; }'
exits 1 works main.o libprobe.so
exits 2 works main.o hook.o libprobe.so
