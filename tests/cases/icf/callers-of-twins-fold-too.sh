# Folding spreads up the call graph and through recursion, across files, and only on request.
for n in 1 2; do
  object $n.c "int leaf$n(int x) { return x * 9; } int odd$n(int);
int even$n(int x) { return x ? odd$n(x - 1) : leaf$n(2); } int odd$n(int x) { return x ? even$n(x - 1) : 0; }" -ffunction-sections
done
object main.c 'int even1(int), even2(int); int main(void) { return even1(4) + even2(2) != 36; }'
works main.o 1.o 2.o -Wl,--icf=all
for name in leaf even odd; do same "$(address ${name}1 prog)" "$(address ${name}2 prog)"; done
works main.o 1.o 2.o -Wl,--icf=all,--icf=none
holds "$(address leaf1 prog) != $(address leaf2 prog)"
