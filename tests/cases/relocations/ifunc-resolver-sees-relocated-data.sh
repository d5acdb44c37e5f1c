# IRELATIVE relocations come after the relative ones that their resolvers read.
cat >main.c <<'EOF'
static int impl(void) { return 3; }
int chosen(void);
int (*early)(void) = chosen;
static int (*volatile table[])(void) = {impl};
static void *choose(void) { return table[0]; }
int chosen(void) __attribute__((ifunc("choose")));
int main(void) { return early() + chosen() != 6; }
EOF
works_in_every_kind main.c
