# A mock replaces a function that is not linked at all, and a library keeps exporting the original's name.
object main.c 'int fetch(void); int __wrap_fetch(void) { return 2; } int main(void) { return fetch() != 2; }' -fPIC
works main.o -Wl,--wrap=fetch
object real.c 'int fetch(void) { return 1; }' -fPIC
$CC -shared main.o real.o -Wl,--wrap=fetch -o lib.so
same '__wrap_fetch fetch main' "$(exports lib.so)"
