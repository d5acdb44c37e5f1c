# A --defsym alias keeps its target alive, moves with the load address and is exported as a function; a number stays absolute.
echo 'int engine_v2(void) { return 22; }' > lib.c
cat > main.c <<'EOF'
int engine(void);
extern char build_number[];
char *volatile number = build_number;
int main(void) { assert(engine() == 22); assert((long)number == 4321); }
EOF
$CC -fPIC -ffunction-sections -c lib.c main.c
$CC -pie main.o lib.o -Wl,--gc-sections,--defsym=engine=engine_v2,--defsym=build_number=4321 -o whole
run ./whole
$CC -shared lib.o -Wl,--defsym=engine=engine_v2 -o libengine.so
readelf -W --dyn-syms libengine.so | tee syms
grep -q 'FUNC .* engine$' syms
$CC -pie main.o ./libengine.so -Wl,--defsym=build_number=4321 -o split
run ./split
