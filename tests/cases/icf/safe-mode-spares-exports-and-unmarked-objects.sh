# Others may compare an exported function's address, and an object with no address table promises nothing.
echo 'int a(int x) { return x * 3; } int b(int x) { return x * 3; }' >twins.c
$CLANG -O1 -fPIC -ffunction-sections -shared twins.c -Wl,--icf=safe -o lib.so
holds "$(address a lib.so) != $(address b lib.so)"
empty_main
works main.o twins.c -ffunction-sections -Wl,--icf=safe
holds "$(address a prog) != $(address b prog)"
