# A library function whose address non-PIC code takes compares equal everywhere, and calling it does not loop through the GOT.
echo 'int handler(void) { return 6; } void *seen_by_library(void) { return handler; }' > lib.c
echo 'int handler(void); void *seen_by_pic(void) { return handler; } int call_via_got(void) { return handler(); }' > pic.c
cat > main.c <<'EOF'
#include <unistd.h>
int handler(void), call_via_got(void);
void *seen_by_library(void), *seen_by_pic(void);
int main(void) {
  alarm(2);
  int (*volatile direct)(void) = handler;
  assert(direct == seen_by_library());
  assert(direct == seen_by_pic());
  assert(direct() == 6 && handler() == 6 && call_via_got() == 6);
}
EOF
$CC -fPIC -shared lib.c -o libhandler.so
$CC -fPIC -fno-plt -c pic.c
for binding in lazy now; do
  $CC -fno-pie -no-pie main.c pic.o ./libhandler.so -Wl,-z,$binding -o prog
  run ./prog
done
