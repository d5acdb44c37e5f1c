# The thin link writes an index for each module; separate processes compile them, and a native link ends the job.
mkdir in out
echo 'int one(void) { return 1; }' >one.c
echo 'int one(void); int main(void) { return one() != 1; }' >main.c
for name in main one; do $CLANG -O2 -flto=thin -c $name.c -o in/$name.o; done
$CLANG -flto=thin in/main.o in/one.o -o prog \
  '-Wl,--thinlto-index-only=objects,--thinlto-emit-imports-files,--thinlto-prefix-replace=in/;out/'
test ! -e prog
same in/one.o "$(cat out/main.o.imports)"
for name in main one; do
  clang-19 --target=$TRIPLE -O2 -c -x ir in/$name.o -fthinlto-index=out/$name.o.thinlto.bc -o out/$name.o
done
works $(cat objects)
