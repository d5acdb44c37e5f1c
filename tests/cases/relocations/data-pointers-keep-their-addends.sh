# Pointers into local, global and imported objects carry positive and negative offsets.
library table.c 'int imported[4] = {1, 2, 3, 4};'
cat >main.c <<'EOF'
extern int imported[];
int global[4];
static int local[4];
int *pointers[] = {imported + 3, global + 2, local - 1};
int *const fixed[] = {imported + 1, local + 4};
int main(void) {
  assert(*pointers[0] == 4 && pointers[1] - 2 == global && pointers[2] + 1 == local);
  assert(**(int *const volatile *)fixed == 2);
}
EOF
works -fno-pie -no-pie main.c libtable.so
works main.c libtable.so
$CC -fPIC -shared main.c libtable.so -o libmain.so
works libmain.so libtable.so
