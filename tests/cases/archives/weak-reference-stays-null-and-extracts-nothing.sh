# A weak reference extracts no archive member and reads as null from code, writable data and read-only data.
echo 'int optional_hook(void) { return 1; }' > hook.c
cat > main.c <<'EOF'
__attribute__((weak)) int optional_hook(void);
int (*in_data)(void) = optional_hook;
int (*const in_rodata)(void) = optional_hook;
int main(void) {
  assert(!optional_hook && !in_data);
  assert(!*(void *const volatile *)&in_rodata);
  return optional_hook ? optional_hook() : 0;
}
EOF
$CC -fPIC -c hook.c
ar rcs libhook.a hook.o
for mode in '-fno-pie -no-pie' '-fPIE -pie' '-fno-pie -static' '-fPIE -static-pie'; do
  echo "$mode"
  rm -f prog
  $CC $mode main.c libhook.a -o prog
  run ./prog
done
