# The output does not depend on what was at its path before: relinking gives the same bytes as a fresh link.
echo 'int puts(const char *); int main(void) { return puts("linked") < 0; }' > main.c
$CC -fPIE -c main.c
for mode in -pie -static-pie; do
  rm -f prog
  $CC $mode main.o -o prog
  mv prog fresh
  head -c 2000000 /dev/zero | tr '\0' '\252' > prog
  chmod +x prog
  $CC $mode main.o -o prog
  run ./prog
  cmp fresh prog
done
