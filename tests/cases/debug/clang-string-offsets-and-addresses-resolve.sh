# DWARF 5 from clang reaches strings and addresses through tables of their own.
for n in 1 2; do echo "struct common_name { int field$n; } value$n = {$n}; int get$n(void) { return value$n.field$n; }" >$n.c; done
empty_main
$CLANG -g -O1 -ffunction-sections main.o 1.c 2.c -o prog
has 'field2 = 2' debugger prog 'print value2' 'info line get2'
said 'Line 1 of "2.c"'
has 'No errors' llvm-dwarfdump-19 --verify prog
same 1 "$(readelf -p .debug_str prog | grep -c common_name)"
