# Long options take one dash or two, and their values follow `=` or a space; short ones may be joined.
object one.c 'int one;' -fPIC
for flags in '-soname x.1' -soname=x.1 '--soname x.1' --soname=x.1 '-h x.1' -hx.1; do
  "$LD" -Bshareable one.o $flags --output=out.so -znow -O1
  has 'SONAME.*\[x.1\]' readelf -d out.so
  said NOW
done
