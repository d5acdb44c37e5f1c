# An assignment to . holds even if the next section starts a segment, and any usual section can be named.
object main.c '__attribute__((section(".tab"))) int entry = 3; int main(void) { return entry - 3; }' -fno-pie
echo 'SECTIONS { . = 0x1000000; .tab : { *(.tab) } } INSERT AFTER .bss;' >s.ld
works -no-pie main.o -T s.ld
same $((0x1000000)) "$(address entry prog)"
for script in '.tab : { *(.tab) } } INSERT AFTER .tdata' '.data : { *(.tab) } } INSERT AFTER .data'; do
  echo "SECTIONS { $script;" >s.ld
  works -no-pie main.o -T s.ld
done
