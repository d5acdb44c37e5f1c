# Functions with the same instructions but different exception tables are not folded, while true twins are.
cat > guards.cc <<'EOF'
void raise_long();
int guard_int() { try { raise_long(); } catch (int) { return 1; } return 0; }
int guard_long() { try { raise_long(); } catch (long) { return 1; } return 0; }
extern "C" int twin_a(int x) { return x * 77 + 5; }
extern "C" int twin_b(int x) { return x * 77 + 5; }
EOF
cat > main.cc <<'EOF'
int guard_int(), guard_long();
extern "C" int twin_a(int), twin_b(int);
void raise_long() { throw 5L; }
int main() {
  assert(guard_long() == 1 && twin_a(1) == twin_b(1));
  try { guard_int(); } catch (long) { return 0; }
  return 1;
}
EOF
$CLANG -O1 -fPIC -ffunction-sections -c guards.cc
$CXX main.cc guards.o -Wl,--icf=all -o prog
run ./prog
test "$(nm prog | awk '/ twin_[ab]$/ { print $1 }' | sort -u | wc -l)" = 1
