# The PLT would jump through slots that are not there.
object call.c 'void outside(void); void call(void) { outside(); }' -fPIC
echo 'SECTIONS { /DISCARD/ : { *(.got.plt) } }' >s.ld
refused 'discards .got.plt' "$LD" -shared -T s.ld call.o -o out
