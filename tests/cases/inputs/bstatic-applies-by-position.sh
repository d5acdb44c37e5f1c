# -Bstatic and its synonyms hold until -Bdynamic or --pop-state.
for name in a b; do
  library $name.c "int $name(void) { return 1; }"
  member $name.c "int $name(void) { return 1; }"
done
object main.c 'int a(void), b(void); int main(void) { return a() + b() != 2; }'
for flags in -Bstatic,-la,-Bdynamic -dn,-la,-dy -non_shared,-la,-call_shared --push-state,-static,-la,--pop-state; do
  works main.o -L. -Wl,$flags -lb
  same libb.so "$(needed prog)"
done
