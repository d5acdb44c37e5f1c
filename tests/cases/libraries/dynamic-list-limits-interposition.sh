# In a library, only the listed symbols can be interposed; the others are still exported.
echo '{ listed; };' >list
library lib.c 'int listed(void) { return 1; } int other(void) { return 1; } int ask(void) { return listed() * 10 + other(); }' \
  -Wl,--dynamic-list=list
same 'ask listed other' "$(exports liblib.so)"
object main.c 'int listed(void) { return 2; } int other(void) { return 2; } int ask(void); int main(void) { return ask(); }'
exits 21 works main.o liblib.so
