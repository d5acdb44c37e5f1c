# The plugin's own events are merged into the link's trace.
for name in a b; do echo "int $name(void) { return 1; }" >$name.c; done
$CLANG -O2 -fPIC -flto=thin -c a.c b.c
for jobs in 1 2; do
  "$LD" --time-trace --time-trace-granularity=0 --thinlto-jobs=$jobs -shared a.o b.o -o x.so
  has '^LTO$' jq -r '.traceEvents[].name' x.so.time-trace
  said '^OptModule$'
done
