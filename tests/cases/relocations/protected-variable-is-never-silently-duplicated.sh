# Direct access to a library's protected variable is either refused or shares one object with the library.
cat > lib.c <<'EOF'
__attribute__((visibility("protected"))) int guarded = 1;
void bump(void) { guarded++; }
EOF
cat > main.c <<'EOF'
extern int guarded;
void bump(void);
int main(void) { bump(); assert(guarded == 2); }
EOF
$CLANG -O2 -fPIC -shared lib.c -o libguard.so
$CC -fPIC main.c ./libguard.so -o indirect
run ./indirect
$CC -fno-pie -c main.c
if $CC -no-pie main.o ./libguard.so -o direct; then run ./direct; fi
