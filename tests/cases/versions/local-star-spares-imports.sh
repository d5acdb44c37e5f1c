# `local: *` hides definitions only, and lets collection remove them.
echo '{ global: api; local: *; };' >lib.map
library lib.c 'int hook(void); void spare(void) {} int api(void) { return hook() + puts(""); }' \
  -ffunction-sections -Wl,--version-script=lib.map,--gc-sections
lacks spare nm liblib.so
object main.c 'int api(void); int hook(void) { return 1; } int main(void) { return api() < 1; }'
works main.o liblib.so
