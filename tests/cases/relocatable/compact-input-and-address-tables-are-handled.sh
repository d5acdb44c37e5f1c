# CREL becomes RELA, and no stale table of significant addresses lets the next link fold too much.
echo 'int one(void) { return 7; } int two(void) { return 7; } int (*volatile both[])(void) = {one, two};
int main(void) { return both[0] == both[1]; }' >main.c
echo 'int first, second, third;' >pad.c
$CLANG -O1 -ffunction-sections -Wa,--crel,--allow-experimental-crel -c main.c pad.c
"$LD" -r pad.o main.o -o part.o
works part.o -Wl,--icf=safe
