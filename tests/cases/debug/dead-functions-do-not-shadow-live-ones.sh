# References to collected code get a value that neither ends a range list nor claims a live address.
{
  echo 'volatile int sink; void dead(void) {'
  seq 2000 | sed 's/.*/sink = &;/'
  printf '}\nint main(void) { return 0; }\n'
} >main.c
for version in 4 5; do
  works -gdwarf-$version -ffunction-sections main.c -Wl,--gc-sections
  has 'Line 2003 of "main.c"' debugger prog 'info line main'
done
works -gdwarf-4 -ffunction-sections main.c -Wl,--gc-sections
has "$(printf %016x "$(address main prog)")" llvm-dwarfdump-19 --debug-ranges prog
never_said 'End of list.*[1-9a-f]{3}'
has '0{15}1 0{15}1' llvm-dwarfdump-19 --debug-ranges prog
