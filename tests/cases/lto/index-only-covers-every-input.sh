# Unextracted modules get indexes too, the trace is written, and a link without modules still writes its list.
mkdir scratch
export TMPDIR=$PWD/scratch
echo 'int used(void) { return 1; }' >used.c
echo 'int spare(void) { return 1; }' >spare.c
$CLANG -O2 -fPIC -flto=thin -c used.c spare.c
"$LD" -shared --start-lib used.o spare.o --end-lib -u used --thinlto-index-only=list -o lib.so \
  --time-trace-file=trace.json --time-trace-granularity=0 --why-extract=why
same used.o "$(cat list)"
test -s used.o.thinlto.bc -a -s spare.o.thinlto.bc -a ! -e lib.so
same ok "$(jq -r .link.outcome trace.json)"
has 'used\.o' cat why
silent ls scratch
empty_main
"$LD" -shared main.o --thinlto-index-only=list -o lib.so
test -e list -a ! -s list -a ! -e lib.so
