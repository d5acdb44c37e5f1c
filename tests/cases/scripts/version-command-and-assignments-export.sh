# VERSION in a script is a version script, and covers the script's own symbols.
echo 'alias = api; VERSION { V1 { global: api; alias; local: *; }; }' >lib.ld
library lib.c 'int api(void) { return 1; } int inner;' lib.ld
same 'alias@@V1 api@@V1' "$(exports liblib.so)"
object main.c 'int alias(void); int main(void) { return alias() != 1; }'
works main.o liblib.so
