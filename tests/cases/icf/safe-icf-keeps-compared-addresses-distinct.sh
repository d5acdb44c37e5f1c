# Safe folding merges twins that are only called, but not ones whose address is taken, even by an object with no address table.
for name in called_a called_b marked_a marked_b foreign_a foreign_b; do
  echo "int $name(int x) { return x * 31 + 7; }"
done > twins.c
echo 'int foreign_a(int), foreign_b(int); void *foreign[] = {foreign_a, foreign_b};' > foreign.c
cat > main.c <<'EOF'
int called_a(int), called_b(int), marked_a(int), marked_b(int);
extern void *foreign[];
void *marked[] = {marked_a, marked_b};
int main(void) {
  assert(called_a(1) == 38 && called_b(2) == 69);
  assert(marked[0] != marked[1]);
  assert(foreign[0] != foreign[1]);
}
EOF
$CLANG -ffunction-sections -faddrsig -O1 -c twins.c main.c
$CC -c foreign.c
$CC main.o twins.o foreign.o -Wl,--icf=safe -o prog
run ./prog
test "$(nm prog | awk '/ called_[ab]$/ { print $1 }' | sort -u | wc -l)" = 1
