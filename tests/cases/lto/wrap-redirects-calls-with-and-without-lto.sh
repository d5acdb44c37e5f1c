# With --wrap, callers reach the wrapper and the wrapper reaches the original, also when the objects hold bitcode.
echo 'int fetch(int x) { return x + 1; }' > fetch.c
echo 'int __real_fetch(int); int __wrap_fetch(int x) { return __real_fetch(x) * 10; }' > wrapper.c
cat > main.c <<'EOF'
int fetch(int);
int (*volatile pointer)(int) = fetch;
int main(void) { assert(fetch(1) == 20); assert(pointer(2) == 30); }
EOF
for lto in -fno-lto -flto -flto=thin; do
  echo "$lto"
  $CLANG -O2 $lto -c main.c wrapper.c fetch.c
  $CLANG -O2 $lto main.o wrapper.o fetch.o -Wl,--wrap=fetch -o prog
  run ./prog
done
