# Loadable segments rise, agree with their offsets modulo their alignment, and are never writable code.
object main.c 'int d = 1, b; __thread int t; int main(void) { return b + t; }' -fPIC
for kind in -no-pie -pie -static -shared; do
  $CC $kind main.o -o out
  readelf -l out | grep '^ *LOAD' >loads
  lacks RWE cat loads
  end=0
  while read -r _ offset start _ file_size memory_size rest; do
    alignment=${rest##* }
    holds "$offset % $alignment == $start % $alignment && $file_size <= $memory_size && $start >= $end"
    holds "$end == 0 || $start / 4096 > ($end - 1) / 4096"
    end=$((start + memory_size))
  done <loads
done
