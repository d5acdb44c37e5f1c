# musl's loader handles the library's TLS, copy relocations and hash table.
# only: x86_64
echo '__thread int slot = 2; int level = 3; int get(void) { return slot + level; }' >lib.c
echo 'extern int level; int get(void); int main(void) { level++; return get() != 6; }' >main.c
musl-gcc -B"$LD_DIR" -fPIC -shared lib.c -o liblib.so
musl-gcc -B"$LD_DIR" main.c -L. -llib -o prog
run ./prog
