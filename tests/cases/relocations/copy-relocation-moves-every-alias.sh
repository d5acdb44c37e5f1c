# When the executable copies a library's variable, all names for that variable follow it, including ones it never mentions.
cat > lib.c <<'EOF'
int level_impl = 3;
extern int level __attribute__((weak, alias("level_impl")));
void set_impl(int v) { level_impl = v; }
EOF
cat > main.c <<'EOF'
#include <stdlib.h>
extern int level;
extern char **environ;
void set_impl(int);
int main(void) {
  assert(level == 3);
  set_impl(4);
  assert(level == 4);
  static char *replacement[] = {"ONLY=this", 0};
  environ = replacement;
  assert(getenv("ONLY") && !strcmp(getenv("ONLY"), "this"));
}
EOF
$CC -fPIC -shared lib.c -o liblevel.so
for mode in '-fno-pie -no-pie' '-fPIE -pie'; do
  $CC $mode main.c ./liblevel.so -o prog
  run ./prog
done
