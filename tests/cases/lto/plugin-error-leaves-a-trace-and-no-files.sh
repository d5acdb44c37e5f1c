# An error in the middle of code generation is reported, traced, and cleaned up after.
mkdir scratch
export TMPDIR=$PWD/scratch
echo 'int good(void) { return 1; }' >good.c
echo 'void bad(void) { __asm__("no_such_instruction"); }' >bad.c
for compiler in "$CC -flto" "$CLANG -flto" "$CLANG -flto=thin"; do
  $compiler -O2 -fPIC -c good.c bad.c
  refused 'rld: error: ' $compiler -shared good.o bad.o -o lib.so -Wl,--time-trace-file=trace.json,--time-trace-granularity=0
  said no_such_instruction
  same error "$(jq -r .link.outcome trace.json)"
  has '^LTO$' jq -r '.traceEvents[].name' trace.json
  silent ls scratch
  test ! -e lib.so
done
