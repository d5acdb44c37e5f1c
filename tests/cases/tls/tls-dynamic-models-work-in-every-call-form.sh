# General and local dynamic accesses stay correct when made through the PLT, the GOT or descriptors, relaxed or not.
echo '__thread int remote = 1000;' > remote.c
cat > use.c <<'EOF'
extern __thread int remote;
__thread int exported = 200;
static __thread int tens = 30, units;
void touch(void) { tens += 10; units += 5; }
int total(void) { return remote + exported + tens + units; }
EOF
echo 'void touch(void); int total(void); int main(void) { touch(); return total() != 1245; }' > main.c
$CC -fPIC -shared remote.c -o libremote.so
$CC -c main.c
descriptors=-mtls-dialect=gnu2 traditional=
[[ $ARCH == x86_64 ]] || descriptors=-mtls-dialect=desc traditional=-mtls-dialect=trad
for form in "$traditional -fplt" "$traditional -fno-plt" $descriptors; do
  echo "$form"
  $CC -O2 -fPIC $form -c use.c
  $CC main.o use.o ./libremote.so -o merged
  run ./merged
  $CC -shared use.o ./libremote.so -o libuse.so
  $CC main.o ./libuse.so ./libremote.so -o split
  run ./split
done
