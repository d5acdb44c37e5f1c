# A plain reference binds to the default version, an explicit one to the old version, and a library may need the old one too.
cat > lib.c <<'EOF'
int rate_old(void) { return 1; }
int rate_new(void) { return 2; }
__asm__(".symver rate_old, rate@ABI_1; .symver rate_new, rate@@ABI_2");
EOF
echo 'ABI_1 { global: rate; local: *; }; ABI_2 { global: rate; } ABI_1;' > lib.map
cat > legacy.c <<'EOF'
int pinned(void);
__asm__(".symver pinned, rate@ABI_1");
int legacy_rate(void) { return pinned(); }
EOF
cat > main.c <<'EOF'
int rate(void), legacy_rate(void);
int main(void) { assert(rate() == 2); assert(legacy_rate() == 1); }
EOF
$CC -fPIC -shared lib.c -Wl,--version-script=lib.map -o librate.so
$CC main.c legacy.c ./librate.so -o direct
run ./direct
$CC -fPIC -shared legacy.c ./librate.so -Wl,-z,defs -o liblegacy.so
$CC main.c ./liblegacy.so ./librate.so -o through
run ./through
