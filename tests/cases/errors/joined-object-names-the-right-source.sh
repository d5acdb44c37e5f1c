# After -r an object has several source files, and only a local symbol says which it came from.
object first.c 'int one(void) { return 1; }'
object second.c 'int absent(void); static int inner(void) { return absent(); } int main(void) { return absent() + inner(); }'
"$LD" -r first.o second.o -o both.o
refused 'referenced by second.c' $CC both.o
never_said first.c
