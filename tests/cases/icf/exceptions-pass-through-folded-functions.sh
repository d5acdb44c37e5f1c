# A folded function has one unwind record, and it is the right one.
object main.cc 'void thrower(int n) { throw n; } int a(int n) { thrower(n); return 1; } int b(int n) { thrower(n); return 1; }
int main() { int sum = 0; try { a(1); } catch (int n) { sum += n; } try { b(2); } catch (int n) { sum += n; } return sum != 3; }' \
  -g -ffunction-sections
works_as_cxx main.o -Wl,--icf=all,--gc-sections
same "$(address _Z1ai prog)" "$(address _Z1bi prog)"
same '' "$(readelf --debug-dump=frames prog | grep -o 'pc=.*' | sort | uniq -d)"
works_as_cxx -static main.o -Wl,--icf=all
