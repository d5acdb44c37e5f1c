# The two compilers give .eh_frame different section types, and there is still one of it.
echo 'void thrower(); void relay() { thrower(); puts("unreached"); }' >relay.cc
$CLANG -c relay.cc
object main.cc 'void relay(); void thrower() { throw 1; } int main() { try { relay(); } catch (int) { return 0; } return 1; }'
works_as_cxx main.o relay.o
same 1 "$(readelf -S prog | grep -c ' \.eh_frame ')"
