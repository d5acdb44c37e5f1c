# A folder, a pattern, a closed pipe and an impossible path; with --cref the table follows the map.
start_object
object main.c "int main(void) { return 0; } $(seq 3000 | sed 's/.*/int value&;/')"
mkdir maps
silent "$LD" start.o main.o -o prog -Map=maps --cref
has 'Cross Reference Table' cat maps/prog.map
"$LD" start.o main.o -o prog -Map=% --cref --threads=3
cmp prog.map maps/prog.map
"$LD" start.o main.o -o piped -M | head -1 | grep VMA
cmp prog piped
refused 'cannot write absent/prog\.map' "$LD" start.o main.o -Map=absent/prog.map
