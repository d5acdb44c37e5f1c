# Called as lld is, the linker finds LLVM's plugin and passes lld's options on.
start_object
echo 'int one(void) { return 1; }' >one.c
echo 'int one(void); int main(void) { return one() != 1; }' >main.c
$CLANG -O2 -flto=thin -c main.c one.c
works_without_libc main.o one.o --thinlto-jobs=1 --lto-O1 --thinlto-cache-dir=cache --thinlto-cache-policy=prune_after=1h
has llvmcache- ls cache
mv prog first
works_without_libc main.o one.o --thinlto-jobs=2 --lto-O1 --thinlto-cache-dir=cache
cmp first prog
$CLANG -O2 -flto -c main.c one.c
works_without_libc main.o one.o --lto-partitions=2 --mllvm -inline-threshold=0 --save-temps
has '\.bc$' ls
