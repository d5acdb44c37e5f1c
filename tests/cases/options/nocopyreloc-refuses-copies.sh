# With -z nocopyreloc, code that needs a copy is an error.
library var.c 'int var;'
object main.c 'extern int var; int main(void) { return var; }' -fno-pie
refused 'var.*(-fPIC|nocopyreloc)' $CC -no-pie main.o libvar.so -Wl,-z,nocopyreloc
works -no-pie main.o libvar.so -Wl,-z,nocopyreloc,-z,copyreloc
