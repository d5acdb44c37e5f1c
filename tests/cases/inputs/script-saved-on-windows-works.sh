# Carriage returns and a byte order mark change nothing.
object one.c 'int one(void) { return 1; }'
object main.c 'int one(void); int main(void) { return one() != 1; }'
printf '\xef\xbb\xbf/* list */\r\n\r\nINPUT(\r\n\tone.o\r\n)\r\n' >list.ld
works main.o list.ld
printf '\xef\xbb\xbfV1 {\r\n  global: one;\r\n  local: *;\r\n};\r\n' >one.map
$CC -shared one.o -Wl,--version-script=one.map -o libone.so
same one@@V1 "$(exports libone.so)"
