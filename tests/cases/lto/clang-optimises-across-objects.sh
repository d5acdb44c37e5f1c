# Full LTO, ThinLTO and a mix of the two inline across files.
echo 'int add(int a, int b) { return a + b; }' >add.c
echo 'int add(int, int); int main(int argc, char **argv) { return add(argc, 2) != 3; }' >main.c
for mode in full thin; do
  $CLANG -O2 -flto=$mode -ffunction-sections main.c add.c -o prog
  run ./prog
  lacks '<add>' code_of main prog
done
$CLANG -O2 -flto=thin -c main.c
$CLANG -O2 -flto=full -c add.c
$CLANG -flto main.o add.o -o prog
run ./prog
