# Packed relative relocations cover long runs and gaps, leave unaligned pointers working, and pass the loader's version check.
cat > main.c <<'EOF'
static char target[4];
char *run[400] = {[0 ... 62] = target, [64 ... 199] = target + 1, [399] = target + 2};
struct __attribute__((packed, aligned(8))) { char pad; char *odd; char pad2; char *even; } skewed = {1, target, 2, target + 3};
int main(void) {
  for (int i = 0; i < 400; i++)
    assert(run[i] == (i < 63 ? target : i == 63 ? 0 : i < 200 ? target + 1 : i == 399 ? target + 2 : 0));
  assert(skewed.odd == target && skewed.even == target + 3 && skewed.pad == 1 && skewed.pad2 == 2);
}
EOF
$CC -fPIE -c main.c
for mode in -pie -static-pie; do
  rm -f prog
  $CC $mode main.o -Wl,-z,pack-relative-relocs -o prog
  run ./prog
  readelf -dW prog > dynamic
  grep -q '(RELR)' dynamic
done
