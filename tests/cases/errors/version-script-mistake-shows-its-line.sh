# The message has the file, the line and a caret.
object one.c 'int one;' -fPIC
printf 'V1 {\n  global: one\n  local: *;\n};\n' >lib.map
refused 'lib\.map:3' "$LD" -shared one.o --version-script=lib.map
said '\^'
