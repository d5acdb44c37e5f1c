# An object may name its own libraries.
member one.c 'int one(void) { return 1; }'
printf '#pragma comment(lib, "one")\nint one(void); int main(void) { return one() != 1; }\n' >main.c
$CLANG -c main.c
works main.o -L.
refused 'undefined symbol: one' $CC main.o -L. -Wl,--no-dependent-libraries
