# A SECTIONS command among the inputs that has no place for code leaves the rest of the layout alone.
object main.c 'extern int first[], last[]; __attribute__((section(".tab"))) int entry = 3;
int main(void) { return last - first == 1 ? first[0] : 0; }' -fPIC
echo 'SECTIONS { .tab : { first = .; KEEP(*(.tab)) last = .; } }' >s.ld
exits 3 works main.o s.ld
exits 3 works -static main.o s.ld
