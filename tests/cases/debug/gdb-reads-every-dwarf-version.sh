# Lines, types and values from several units are right in DWARF 4, 5 and 64-bit DWARF.
printf 'struct point { int across, down; } origin = {3, 4};\nint helper(void) {\n  return origin.down;\n}\n' >helper.c
printf 'const char *title = "shared";\nint helper(void);\nint main(void) { return helper() != 4; }\n' >main.c
for flags in -gdwarf-4 -gdwarf-5 '-gdwarf-5 -gdwarf64' '-gdwarf-4 -fdebug-types-section'; do
  works -no-pie -g $flags main.c helper.c
  has 'across = 3, down = 4' debugger prog 'print origin' 'print title' 'info line helper'
  said '"shared"' 'Line [23] of "helper.c"'
done
