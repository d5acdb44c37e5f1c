# After -r joins sections, references made through section symbols still reach each object's own strings and statics.
for n in 1 2 3; do
  cat > part$n.c <<EOF
static volatile int value = ${n}00;
static const char *volatile words[] = {"same", "only$n"};
void part$n(void) { printf("%s/%s/%d/%.1f ", words[0], words[1], value, value * $n.125); }
EOF
done
echo 'void part1(void), part2(void), part3(void); int main(void) { part1(); part2(); part3(); }' > main.c
$CC -O2 -c part1.c part2.c part3.c
"$LD" -r -O2 part2.o part3.o -o inner.o
"$LD" -r part1.o inner.o -o outer.o
$CC main.c outer.o -o prog
run ./prog | tee got
test "$(cat got)" = 'same/only1/100/112.5 same/only2/200/425.0 same/only3/300/937.5 '
