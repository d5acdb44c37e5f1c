# A static executable applies its own IFUNC relocations and needs no loader.
object main.c 'int main(int argc, char **argv) { printf("hello %d\n", strlen(argv[0]) > 0); }' -fno-pie
same 'hello 1' "$(works -static main.o)"
lacks 'INTERP|DYNAMIC' readelf -l prog
