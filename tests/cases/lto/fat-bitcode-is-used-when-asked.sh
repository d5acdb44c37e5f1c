# --fat-lto-objects optimises across objects that also hold machine code.
start_object
echo 'int add(int a, int b) { return a + b; }' >add.c
echo 'int add(int, int); int main(void) { return add(1, 2) != 3; }' >main.c
$CLANG -O2 -flto -ffat-lto-objects -c add.c main.c
works_without_libc main.o add.o
has ' add$' nm prog
works_without_libc main.o add.o --fat-lto-objects
lacks ' add$' nm prog
