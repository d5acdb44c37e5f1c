# -x and -X remove only what no relocation names.
object main.c 'static __thread int own = 4; static int unused_local __attribute__((used));
int main(void) { return printf("%s", "text") != own++; }' -O2 -fPIC
for flag in -x -X; do
  "$LD" -r $flag main.o -o part.o
  same text "$(works part.o)"
done
"$LD" -r -x main.o -o part.o
lacks unused_local nm part.o
works main.o -Wl,-x,--emit-relocs
has '(TLSLD|TLSDESC).* [[:alpha:].][[:alnum:]]* [+-] ' readelf -r prog
