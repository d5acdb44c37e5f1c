# `.symver foo, foo@@V` leaves two names for one definition in the object, and one export.
echo 'V1 { global: f; g; local: *; };' >lib.map
library lib.c 'int f(void) { return 1; } int g(void) { return f(); } __asm__(".symver f, f@@@V1; .symver g, g@V1");' \
  -Wl,--version-script=lib.map
same 'f@@V1 g@V1' "$(exports liblib.so)"
