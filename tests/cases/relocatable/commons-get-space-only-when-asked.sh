# A common symbol keeps the largest size and alignment, and -d gives it space.
object a.s '.comm pool, 8, 64'
object b.s '.comm pool, 24, 4'
object main.c 'extern char pool[24]; int main(void) { return AT(pool) % 64 || pool[23]; }'
for collect in '' '--gc-sections -u pool'; do
  "$LD" -r a.o b.o $collect -o part.o
  has '0*40 +24 OBJECT +GLOBAL .* COM pool' readelf -s part.o
  works main.o part.o
done
"$LD" -r -d a.o b.o -o part.o
has ' B pool' nm part.o
works main.o part.o
