# An undefined weak hidden symbol is zero wherever the output is loaded, and stays out of the dynamic table.
library probe.c 'extern int absent __attribute__((weak, visibility("hidden"))); int *in_data = &absent;
int probe(void) { return AT(absent) || in_data; }'
lacks absent nm -D libprobe.so
object main.c 'int absent, probe(void); int main(void) { return probe(); }'
works main.o libprobe.so -rdynamic
