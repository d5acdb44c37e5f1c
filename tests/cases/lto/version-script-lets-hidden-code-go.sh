# What a version script makes local may be optimised away.
echo 'int inner(void) { return 1; } int api(void) { return inner(); }' >lib.c
echo 'V1 { global: api; local: *; };' >lib.map
for compiler in "$CC" "$CLANG"; do
  $compiler -O2 -flto -fPIC -shared lib.c -Wl,--version-script=lib.map -o lib.so
  same api@@V1 "$(exports lib.so)"
  lacks inner nm lib.so
done
$CLANG -O2 -flto -fPIC -c lib.c
"$LD" -shared lib.o --version-script=<(cat lib.map) -o lib.so
same api@@V1 "$(exports lib.so)"
