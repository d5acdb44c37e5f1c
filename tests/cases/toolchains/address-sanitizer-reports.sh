# The runtime interposes on libc, and finds the program's globals.
# only: x86_64
echo 'int table[4]; int main(int argc, char **argv) { return table[argc + 2]; }' >main.c
export ASAN_OPTIONS=detect_leaks=0:symbolize=0
for compiler in "$CC" "$CLANG -fdata-sections -Wl,--gc-sections"; do
  $compiler -fsanitize=address main.c -o prog
  run ./prog
  refused "global variable 'table'" run ./prog overflow
done
