# The index lists each unit, its addresses and its public names, and gdb uses it.
for version in 4 5; do
  object a.cc 'namespace ns { struct Kind { int n; } thing = {6}; int helper() { return thing.n; } }' -gdwarf-$version -ggnu-pubnames -ffunction-sections
  object main.cc 'void dead() {} namespace ns { int helper(); } int main() { return ns::helper() != 6; }' -gdwarf-$version -ggnu-pubnames -ffunction-sections
  works main.o a.o -Wl,--gdb-index,--gc-sections
  has 'ns::helper: 1 \[global, function\]' readelf --debug-dump=gdb_index prog
  lacks gnu_pubnames readelf -S prog
  has 'gdb_index' debugger prog 'maint print objfiles' "info line *$(address _ZN2ns6helperEv prog)" 'print ns::thing'
  said 'Line 1 of "a.cc"' 'n = 6'
done
