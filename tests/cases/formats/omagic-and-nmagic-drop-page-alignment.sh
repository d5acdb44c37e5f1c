# -N makes one writable, executable image, and -n packs segments without padding.
start_object
object main.c 'int data = 1; int main(void) { return data-- != 1; }' -fno-pie
"$LD" -N start.o main.o -o prog
has 'LOAD.* RWE ' readelf -l prog
same 1 "$(grep -c LOAD said)"
"$LD" -n start.o main.o -o prog
holds "$(section_address .data prog) - $(section_address .text prog) < 4096"
