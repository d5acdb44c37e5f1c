# Compact relocations, in code, unwind records and debug information, mean what RELA ones do.
echo 'int value = 2, *pointer = &value; int main() { try { throw *pointer; } catch (int n) { return n != 2; } }' >main.cc
$CLANG -g -ffunction-sections -Wa,--crel,--allow-experimental-crel -c main.cc
has CREL llvm-readelf-19 -S main.o
works_as_cxx main.o -Wl,--gc-sections,--icf=all
has '= 2' debugger prog 'print value'
