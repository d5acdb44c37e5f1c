# Under -z rel, pointers, imports with an offset, PLT slots and thread-local offsets all find their addends in place.
cat >lib.c <<'END'
int table[4] = {1, 2, 3, 4}, *third = &table[2];
static int own[2] = {5, 6};
int *second = &own[1];
static __thread int first = 7, last = 8;
int sum(void) { return *third + *second + first++ + last++; }
END
echo 'int sum(void); int main(void) { return sum(); }' >main.c
for flags in -mtls-dialect=gnu -mtls-dialect=gnu2 -ftls-model=initial-exec; do
  musl-gcc "-B$LD_DIR" -fPIC -shared $flags lib.c -Wl,-z,rel -o libsum.so
  musl-gcc "-B$LD_DIR" main.c -L. -lsum -Wl,-z,rel -o prog
  exits 24 run ./prog
done
has '\.rel\.dyn +REL ' readelf -Sd prog
said '\.rel\.plt +REL ' 'PLTREL\) +REL$' 'RELENT\) +16'
never_said RELA
