# -r leaves undefined, weak, common and hidden symbols for the final link, and makes no segments.
object a.c 'int tentative; __attribute__((weak)) int soft = 1; __attribute__((visibility("hidden"))) int inner = 2;
extern char _end[]; int absent(void); int a(void) { return absent() + soft + !AT(_end); }' -fcommon
"$LD" -r a.o -o part.o
has 'Type: +REL' readelf -hls part.o
said 'no program headers' 'COM tentative' 'WEAK .* soft' 'GLOBAL HIDDEN .* inner' 'UND absent' 'UND _end'
object main.c 'int soft = 10, a(void); extern int inner; int absent(void) { return inner; } int main(void) { return a() != 12; }'
works main.o part.o
