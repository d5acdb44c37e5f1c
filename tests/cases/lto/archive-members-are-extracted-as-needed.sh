# Members that hold bitcode are extracted by native and by bitcode references, and the rest stay out.
echo 'int low(void) { return 1; }' >low.c
echo 'int low(void); int high(void) { return low() + 1; }' >high.c
echo 'void absent(void); __attribute__((constructor)) void unused(void) { absent(); }' >unused.c
object main.c 'int high(void); int main(void) { return high() != 2; }'
try() {
  $1 -O2 -c low.c high.c unused.c
  rm -f lib.a
  $2 lib.a low.o unused.o high.o
  $1 main.o lib.a -o prog
  run ./prog
}
try "$CC -flto" "$TRIPLE-gcc-ar rcs"
try "$CLANG -flto" 'llvm-ar-19 rcs'
try "$CLANG -flto=thin" 'llvm-ar-19 rcsT'
