# clang's profile runtime walks its sections by their bounds, and gcc's registers constructors.
# only: x86_64
echo 'void unused(void) {} void used(void) {} int main(void) { used(); used(); }' >main.c
$CLANG -fprofile-instr-generate -fcoverage-mapping -ffunction-sections main.c -Wl,--gc-sections -o prog
run ./prog
has 'Function count: 2' llvm-profdata-19 show --function=used default.profraw
works --coverage main.c
test -s prog-main.gcda
