# Functions that use equal merged strings are twins.
for n in 1 2; do
  echo "const char *pad$n(void) { return \"pad$n\"; } const char *name$n(void) { return \"same\"; }" >$n.c
done
object main.c 'const char *name1(void), *name2(void); int main(void) { return strcmp(name1(), name2()); }'
$CLANG -O1 -ffunction-sections -c 1.c 2.c
works main.o 1.o 2.o -Wl,--icf=all
same "$(address name1 prog)" "$(address name2 prog)"
