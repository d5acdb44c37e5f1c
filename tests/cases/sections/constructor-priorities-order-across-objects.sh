# Constructors run by numeric priority across objects, then in link order, and destructors run in the reverse order.
cat > hook.h <<'EOF'
#define HOOK(name, ...) \
  __attribute__((constructor(__VA_ARGS__))) static void up_##name(void) { printf("+" #name); } \
  __attribute__((destructor(__VA_ARGS__))) static void down_##name(void) { printf("-" #name); }
EOF
printf '#include "hook.h"\nHOOK(d) HOOK(c, 10000) int main(void) {}\n' > one.c
printf '#include "hook.h"\nHOOK(e) HOOK(a, 999)\n' > two.c
printf '#include "hook.h"\nHOOK(b, 2000)\n' > three.c
# One compiler pads the priority in the section name with zeros and the other does not.
$CC -c one.c three.c
$CLANG -c two.c
for mode in -pie -static; do
  rm -f prog
  $CC $mode one.o two.o three.o -Wl,--gc-sections -o prog
  run ./prog | tee got
  test "$(cat got)" = +a+b+c+d+e-e-d-c-b-a
done
