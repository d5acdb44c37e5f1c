# A version script assigns versions, hides the rest, and binds what it hid locally.
echo 'V1 { global: old; local: *; }; V2 { new; } V1; V3 {} V2;' >lib.map
library lib.c 'int inner(void) { return 1; } int old(void) { return inner(); } int new(void) { return 2; }' -Wl,--version-script,lib.map
same 'new@@V2 old@@V1' "$(exports liblib.so)"
has 'BASE .*Name: liblib.so' readelf -V liblib.so
said 'Name: V3'
object main.c 'int inner(void) { return 9; } int old(void), new(void); int main(void) { return old() + new() != 3; }'
works main.o liblib.so -rdynamic
has 'U new@V2' nm -D prog
