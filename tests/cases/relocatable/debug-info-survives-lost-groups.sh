# References to a dropped copy neither end a range list nor point at other code, and macro tables stay importable.
shared='inline int twice(int n) { return 2 * n; }'
for version in 4 5; do
  flags="-gdwarf-$version -g3 -ffunction-sections -fdebug-types-section"
  object a.cc "struct Both { int n; } one; $shared int a() { return twice(1); }" $flags
  object b.cc "struct Both { int n; } two = {5}; $shared int b() { return twice(2); }
template<class T> int late() { return 0; }
int a(); int main() { return a() + b() + late<int>() != 6; }" $flags
  "$LD" -r a.o b.o -o part.o
  works part.o
  has 'Line 2 of "b.cc"' debugger prog "info line *$(address _Z4lateIiEiv prog)" 'print two' 'list main' 'info macro EOF'
  said 'n = 5' '#define EOF'
done
