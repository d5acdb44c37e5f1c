# -r keeps every global of the bitcode.
echo 'int one(void) { return 1; }' >one.c
object main.c 'int one(void); int main(void) { return one() != 1; }'
for compiler in "$CC -flinker-output=nolto-rel" "$CLANG"; do
  $compiler -O2 -flto -r one.c -o part.o
  has ' T one' nm part.o
  works main.o part.o
done
