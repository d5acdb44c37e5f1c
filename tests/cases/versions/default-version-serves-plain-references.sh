# foo@@V in an object or an archive member satisfies `foo` and `foo@V`.
member impl.c 'int impl(void) { return 5; } __asm__(".symver impl, rate@@V1");' -fPIC
object plain.c 'int rate(void); int plain(void) { return rate(); }' -fPIC
object pinned.c 'int pin(void); __asm__(".symver pin, rate@V1"); int pinned(void) { return pin(); }' -fPIC
echo 'V1 { global: rate; plain; pinned; local: *; };' >lib.map
object main.c 'int plain(void), pinned(void); int main(void) { return plain() + pinned() != 10; }'
for definition in impl.o libimpl.a; do
  $CC -shared plain.o pinned.o $definition -Wl,--version-script=lib.map,-z,defs -o librate.so
  same 'pinned@@V1 plain@@V1 rate@@V1' "$(exports librate.so)"
  works main.o librate.so
done
