# COMDATs are deduplicated within the partial link, and again against other objects, with their unwind records.
shared='inline int &n() { static int v; return v; } inline int guard() { try { throw ++n(); } catch (int x) { return x; } }'
for name in a b; do object $name.cc "$shared int $name() { return guard(); }" -g; done
object main.cc "$shared"' int a(), b(); int main() { return a() + b() + guard() != 6; }' -g
"$LD" -r a.o b.o -o part.o
same 1 "$(readelf -g part.o | grep -c '\[_Z5guardv\]')"
works_as_cxx main.o part.o
works_as_cxx part.o main.o -Wl,--gc-sections
$TRIPLE-g++ main.o part.o -o by-gnu-ld
run ./by-gnu-ld
"$LD" -r a.o b.o --force-group-allocation -o flat.o
has 'no section groups' readelf -g flat.o
