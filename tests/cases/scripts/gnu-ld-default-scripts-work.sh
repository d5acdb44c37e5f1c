# Projects copy and edit GNU ld's own scripts, which use most of the language.
object main.cc '__thread int t = 1; int n; struct Up { Up() { n = 2; } } up;
int main() { try { throw n + t; } catch (int x) { return x != 3; } }' -g -fPIC
script() { $TRIPLE-ld.bfd --verbose "$@" | sed -n '/^=====/,/^=====/{/^=====/!p}' >default.ld; }
script
works_as_cxx -no-pie main.o -Wl,-T,default.ld
works_as_cxx -static main.o -Wl,-T,default.ld,--gc-sections
script -pie -z now
works_as_cxx -pie main.o -Wl,-T,default.ld,-z,now
has GNU_RELRO readelf -l prog
script -shared
$CXX -shared main.o -Wl,-T,default.ld -o libmain.so
works libmain.so
