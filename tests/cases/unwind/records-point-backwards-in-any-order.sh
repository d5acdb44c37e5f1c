# However a script orders the tables, each FDE comes after its CIE.
object zebra.c 'int zebra(void) { return 1; }' -fasynchronous-unwind-tables
object ant.c 'int zebra(void); int _start(void) { return zebra(); }' -fasynchronous-unwind-tables
for rules in 'ant.o(.eh_frame) *(.eh_frame)' 'SORT(*)(.eh_frame)'; do
  echo "SECTIONS { .text : { *(.text) } .eh_frame : { $rules } }" >layout.ld
  $LD -T layout.ld zebra.o ant.o -o prog
  has '^00000000 .* CIE' readelf --debug-dump=frames prog
  never_said ' ffff[0-9a-f]{4} FDE'
done
