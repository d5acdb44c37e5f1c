# Code, constants, data and zeroes may ask for more than a page.
cat >main.c <<'EOF'
#define WIDE __attribute__((aligned(1 << 17)))
char pad = 1;
WIDE const char constant = 1;
WIDE char data = 2;
WIDE char zero;
WIDE int code(void) { return 3; }
int main(void) { assert((AT(constant) | AT(data) | AT(zero) | AT(code)) % 4096 == 0 && constant + data + zero + code() == 6); }
EOF
for kind in -no-pie -pie; do
  works $kind main.c
  for name in constant data zero code; do holds "$(address $name prog) % (1 << 17) == 0"; done
  has 'LOAD.* 0x20000$' readelf -l prog
done
