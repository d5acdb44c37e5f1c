# Every member of a large archive is found, even if its index points between them.
for number in 1 2 3 4 5 6; do
  object m$number.c "const char big$number[3000001] = {$number}; int get$number(void) { return big$number[0]; }"
done
object main.c 'int get1(void), get2(void), get3(void), get4(void), get5(void), get6(void);
int main(void) { return get1() + get2() + get3() + get4() + get5() + get6(); }'
ar rcs libbig.a m?.o
exits 21 works main.o libbig.a
# The index's twelve offsets follow the magic, its header and its count.
for entry in 3 4 5 6 7 8 9; do
  printf "\\x00\\x$((entry))1\\x11\\x10" | dd of=libbig.a bs=1 seek=$((72 + 4 * entry)) conv=notrunc status=none
done
exits 21 works main.o libbig.a
exits 21 works main.o -Wl,--whole-archive libbig.a -Wl,--no-whole-archive
