# Type units, split and compressed DWARF, partial links and both compilers give an index that gdb can rely on.
echo 'struct Kind { int n; } thing = {6}; static int own = 1; int helper() { return thing.n + own++; }' >a.cc
echo 'struct Kind { int n; } other; void dead() {} int helper(); int main() { return helper() != 7; }' >main.cc
check() {
  works "$@" -Wl,--gdb-index,--gc-sections
  has 'gdb_index' debugger prog 'maint print objfiles' "info line *$(address _Z6helperv prog)"
  said 'Line 1 of ".*a.cc"'
  has 'n = 6' debugger prog 'print thing' 'print own'
  said '= 1$'
}
for compiler in "$CC" "$CLANG"; do
  for flags in '-gdwarf-4 -fdebug-types-section' '-gdwarf-5 -fdebug-types-section -gz' '-gdwarf-4 -gsplit-dwarf' -gdwarf-5; do
    $compiler $flags -ggnu-pubnames -ffunction-sections -c a.cc main.cc
    check main.o a.o
  done
  "$LD" -r main.o a.o -o both.o
  check both.o -Wl,--compress-debug-sections=zlib
  $CC both.o -Wl,--gdb-index,--gc-sections,--compress-debug-sections=zlib,--threads=1 -o alone
  cmp prog alone
done
empty_main
works main.o -Wl,--gdb-index
lacks gdb_index readelf -S prog
object bad.s '.section .debug_info,"",%progbits; .long 100; .short 5'
has 'bad.o: invalid debug information' works main.o bad.o -Wl,--gdb-index
