# --defsym replaces a definition before it is inlined; -init, dynamic lists and --exclude-libs count too.
# GCC inlines even a definition that it is told has lost.
echo '#ifndef __clang__
__attribute__((noipa))
#endif
int pick(void) { return 1; } int other(void) { return 2; }' >pick.c
echo 'int pick(void), ready; void early(void) { ready = 1; } int listed(void) { return 0; }
int main(void) { return pick() + *(volatile int *)&ready != 3; }' >main.c
echo '{ listed; };' >list
object user.c 'int pick(void); int user(void) { return pick(); }' -fPIC
for compiler in "$CC -flto" "$CLANG -flto" "$CLANG -flto=thin"; do
  $compiler -O2 -fPIC -c pick.c
  $compiler -O2 main.c pick.o -Wl,--defsym=pick=other,-init=early,--dynamic-list=list -o prog
  run ./prog
  same listed "$(exports prog)"
  rm -f libpick.a
  ar rcS libpick.a pick.o
  $compiler -O2 -shared user.o libpick.a -Wl,--exclude-libs=ALL -o lib.so
  same user "$(exports lib.so)"
done
