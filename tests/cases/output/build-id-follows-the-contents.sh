# The ID changes with any byte and with nothing else, and can be left out.
start_object
for n in 1 2; do object $n.c "char big[3 << 20] = {[2500000] = $n}; int main(void) { return 0; }"; done
"$LD" --build-id start.o 1.o -s -o first
"$LD" --build-id start.o 1.o -s -o again
"$LD" --build-id start.o 2.o -s -o second
same "$(build_id first)" "$(build_id again)"
test "$(build_id first)" != "$(build_id second)"
works_without_libc 1.o --build-id=none
same '' "$(build_id prog)"
