# Each assignment sees the value so far.
echo 'a = 6; a += 4; a *= 3; a -= 2; a /= 4; b = a; a <<= 4; a >>= 1; a |= 3; a &= 0x3d; "odd name" = 1;' >sums.ld
object empty.s ''
"$LD" empty.o -T sums.ld -e 0 -o out
same '57 7' "$(address a out) $(address b out)"
has 'odd name' nm out
