# .preinit_array comes first, in static programs too, and survives collection.
cat >main.c <<'EOF'
static int step;
static void first(void) { step = step * 10 + 1; }
__attribute__((constructor)) static void second(void) { step = step * 10 + 2; }
__attribute__((used, section(".preinit_array"))) static void (*entry)(void) = first;
int main(void) { return step != 12; }
EOF
works_in_every_kind main.c -Wl,--gc-sections
