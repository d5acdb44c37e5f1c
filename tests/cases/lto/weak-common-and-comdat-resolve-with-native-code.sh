# The plugin is told which definition prevails.
echo 'int pool[2]; __attribute__((weak)) int pick(void) { return 1; } int strong(void) { return 5; } int native(void);
int (*volatile picked)(void) = pick; int main(void) { pool[1] = 7; assert(picked() == 2 && native() == 12); }' >main.c
object native.c 'int pool[50]; int pick(void) { return 2; } __attribute__((weak)) int strong(void) { return 0; }
int native(void) { return pool[1] + pool[49] + strong(); }' -fcommon
shared='inline int &n() { static int v; return v; }'
echo "$shared"' void bump(); int main() { n()++; bump(); return n() != 2; }' >inline.cc
object bump.cc "$shared"' void bump() { n()++; }'
for compiler in "$CC -flto" "$CLANG -flto=thin"; do
  for inputs in '-fcommon main.c native.o' 'inline.cc bump.o' 'bump.o inline.cc'; do
    $compiler -O2 $inputs -o prog
    run ./prog
  done
done
