# A section flagged as retained survives garbage collection together with what it references; its unflagged neighbour does not.
cat > extra.c <<'EOF'
int reached_from_kept(void) { return 1; }
int reached_from_dropped(void) { return 2; }
__attribute__((used, retain)) static int (*kept_slot)(void) = reached_from_kept;
__attribute__((used)) static int (*dropped_slot)(void) = reached_from_dropped;
EOF
echo 'int main(void) { return 0; }' > main.c
$CC -ffunction-sections -fdata-sections main.c extra.c -Wl,--gc-sections -o prog
run ./prog
nm prog > syms
grep -q ' kept_slot$' syms
grep -q ' reached_from_kept$' syms
if grep dropped syms; then exit 1; fi
