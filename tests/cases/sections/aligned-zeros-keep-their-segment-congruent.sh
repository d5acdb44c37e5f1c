# A segment's offset and address agree modulo its alignment, even if only its zeros ask for that.
object zeros.c 'char zeros[8] __attribute__((aligned(1 << 21)));' -fPIC
object data.c 'int data = 1;' -fPIC
for flags in '-shared zeros.o' '-shared zeros.o data.o' '-e 0 zeros.o' '-e 0 -n zeros.o data.o'; do
  "$LD" $flags -o out
  has LOAD readelf -l out
  while read -r offset address align; do
    holds "($address - $offset) % $align == 0"
  done < <(awk '$1 == "LOAD" { print $2, $3, $NF }' said)
done
