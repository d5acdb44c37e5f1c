# Intermediate code that the link does not use stops nothing, and a fat member is used as it is.
start_object
object main.c 'int fat(void); int main(void) { return fat(); }'
member slim.c 'int spare(void) { return 1; }' -flto
member fat.c 'int fat(void) { return 0; }' -flto -ffat-lto-objects
silent works_without_libc main.o libslim.a libfat.a
refused 'libslim\.a\(slim\.o\).*plugin' "$LD" start.o main.o libslim.a libfat.a -u spare
$CLANG -flto -c slim.c -o bitcode.o
has 'warning: .*absent\.so' works_without_libc main.o libfat.a --start-lib bitcode.o --end-lib -plugin ./absent.so
