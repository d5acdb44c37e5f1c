# Section bounds cover same-named inputs whatever their flags, and keep them alive under -z nostart-stop-gc.
echo '__attribute__((used, section("verbs"))) static const int entry = 1;' > constant.c
echo '__attribute__((used, section("verbs"))) static int entry = 20;' > variable.c
echo '__attribute__((used, section("unlisted"))) static int entry = 300;' > unlisted.c
cat > main.c <<'EOF'
extern const int __start_verbs[], __stop_verbs[];
int main(void) {
  assert(__stop_verbs - __start_verbs == 2);
  assert(__start_verbs[0] + __start_verbs[1] == 21);
}
EOF
$CC main.c constant.c unlisted.c variable.c -Wl,--gc-sections,-z,nostart-stop-gc -o prog
run ./prog
readelf -SW prog > sections
if grep unlisted sections; then exit 1; fi
