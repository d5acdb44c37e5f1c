# An indirect function is callable and has one address, whether taken from data, through the GOT or directly.
cat > impl.c <<'EOF'
static int tuned(void) { return 11; }
static void *choose(void) { return tuned; }
int crunch(void) __attribute__((ifunc("choose")));
EOF
echo 'int crunch(void); void *via_got(void) { return crunch; }' > pic.c
cat > main.c <<'EOF'
int crunch(void);
void *via_got(void);
int (*in_data)(void) = crunch;
int main(void) {
  int (*volatile in_code)(void) = crunch;
  assert(crunch() == 11 && in_data() == 11 && in_code() == 11);
  assert(in_code == in_data);
  assert(in_code == via_got());
}
EOF
$CC -fPIC -c impl.c pic.c
for mode in '-fno-pie -no-pie' '-fPIE -pie' '-fno-pie -static' '-fPIE -static-pie'; do
  echo "$mode"
  rm -f prog
  $CC $mode main.c impl.o pic.o -o prog
  run ./prog
done
