# Symbols that native objects, shared libraries or -u need survive optimisation.
object native.c 'int for_object(void); int native(void) { return for_object(); }'
library user.c 'int for_library(void); int user(void) { return for_library(); }'
echo 'int native(void), user(void); int for_object(void) { return 1; } int for_library(void) { return 2; }
int forced(void) { return 3; } int spare(void) { return 4; } int main(void) { return native() + user() != 3; }' >main.c
for compiler in "$CC -flto" "$CLANG -flto" "$CLANG -flto=thin"; do
  $compiler -O2 main.c native.o libuser.so -Wl,-u,forced -o prog
  run ./prog
  has ' T forced' nm prog
  never_said spare
done
