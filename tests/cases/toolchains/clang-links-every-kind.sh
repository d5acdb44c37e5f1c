# clang's driver passes other flags and its objects have other sections than gcc's.
echo '__thread int t = 2; static const char *s = "ab"; int main(void) { return strlen(s) != t; }' >main.c
for kind in "${EXECUTABLE_KINDS[@]}" '-fPIC -O2 -g'; do
  $CLANG $kind main.c -o prog
  run ./prog
done
