# Compressed debug input is readable after a plain link, a partial link and a link that compresses its output.
echo 'struct gauge { int needle_position; } dial = {41}; int reading(void) { return dial.needle_position; }' > dial.c
echo 'struct lamp { int brightness; } lamp = {17}; int reading(void); int main(void) { return lamp.brightness + reading() != 58; }' > main.c
$CC -g -gz=zlib -c dial.c main.c
readelf -tW dial.o > sections
grep -q COMPRESSED sections
$CC main.o dial.o -o plain
$CC main.o dial.o -Wl,--compress-debug-sections=zlib -o packed
readelf -tW packed > sections
grep -q COMPRESSED sections
"$LD" -r main.o dial.o -o both.o
$CC both.o -o partial
for prog in plain packed partial; do
  echo "$prog"
  run ./$prog
  gdb-multiarch -nx -batch -ex 'print dial' -ex 'print lamp' $prog | tee got
  grep -q 'needle_position = 41' got
  grep -q 'brightness = 17' got
done
