# --randomize-section-padding moves code and data about, the same way for the same seed.
object main.c 'int data = 1; int main(void) { return !data; }'
for out in 1a 1b 2a; do $CC main.o "-Wl,--randomize-section-padding=${out:0:1}" -o $out; done
run ./1a
run ./2a
cmp 1a 1b
test "$(address main 1a) $(address data 1a)" != "$(address main 2a) $(address data 2a)"
