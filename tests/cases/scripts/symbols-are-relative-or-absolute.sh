# Addresses move with a PIE; numbers, differences and ABSOLUTE() do not.
cat >table.ld <<'EOF'
SECTIONS { .table : { first = .; *(.table) last = .; } after = .; length = last - first; number = 77; } INSERT AFTER .data;
EOF
object main.c '__attribute__((section(".table"))) int item[3] = {1}; extern char first[], last[], after[], length[], number[];
char *volatile seen[] = {first, last, after, length, number};
int main(void) { assert(seen[0] == (char *)item && seen[1] == seen[0] + 12 && (size_t)(seen[2] - seen[1]) < 4096);
  assert((long)seen[3] == 12 && (long)seen[4] == 77); }'
works -pie main.o -Wl,-T,table.ld
