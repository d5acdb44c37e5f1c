# Under enforcement, lazy binding and a far call both land on pads.
library one.c 'int one(void) { return 1; }'
object two.c 'int one(void); __attribute__((section(".far"))) static int far(void) { return one(); } int two(void) { return far() + 1; }' \
  -fPIC -mbranch-protection=bti
"$LD" -shared two.o libone.so --section-start=.far=0x20000000 -o libtwo.so
has BTI readelf -n libtwo.so
object main.c 'int two(void); int main(void) { return two() != 2; }'
works main.o libtwo.so libone.so
