# The most aligned variable may be zero-filled, and the block's size need not be a multiple of it.
cat >main.c <<'EOF'
__thread char first = 1;
__thread char wide[3] __attribute__((aligned(4096)));
int main(void) { assert(first == 1 && AT(wide) % 4096 == 0 && !wide[2]); }
EOF
works_in_every_kind main.c
