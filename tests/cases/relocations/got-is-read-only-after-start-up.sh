# RELRO covers constant pointers, the GOT and the constructor list, and leaves writable data alone.
object main.c 'int target, data = 1; int *const fixed = &target; extern char __init_array_start[];
int main(int argc, char **argv) { data++; target++;
  if (argc == 2) *(long *)AT(fixed) = 0;
  if (argc == 3) *(char *)AT(__init_array_start) = 0; }' -fPIC
for kind in -static -no-pie -pie; do
  works $kind main.o -Wl,-z,relro,-z,now
  exits 139 run ./prog 1
  exits 139 run ./prog 1 2
done
read -r _ _ start _ _ size _ < <(readelf -l prog | grep GNU_RELRO)
got=$(section_address .got prog)
holds "$start <= $got && $got < $start + $size"
works main.o -Wl,-z,norelro
run ./prog 1
