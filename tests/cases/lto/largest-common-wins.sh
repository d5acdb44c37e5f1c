# A common symbol has its largest size, on whichever side of code generation that is.
for compiler in "$CC -flto" "$CLANG -flto" "$CLANG -flto=thin"; do
  object native.c 'char first[8], second[64]; char *use(void) { return first + *second; }' -fcommon
  echo 'char first[32], second[4], *use(void); int main(void) { return use() != first + *second; }' >main.c
  $compiler -O2 -fcommon native.o main.c -o prog
  run ./prog
  has '0+20 B first' nm -S prog
  said '0+40 B second'
done
