# Commons get storage in a shared library, with the largest size; unused ones in a program are garbage.
object small.c 'char pool[8]; __attribute__((visibility("hidden"))) int secret;' -fcommon -fPIC
object large.c 'char pool[100];' -fcommon -fPIC
$CC -shared small.o large.o -o libpool.so
has ' 100 OBJECT +GLOBAL +DEFAULT +[0-9]+ pool' readelf --dyn-syms libpool.so
never_said secret
empty_main
works main.o small.o -Wl,--gc-sections
lacks pool nm prog
