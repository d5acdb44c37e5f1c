# A native archive member first needed by plugin-generated code is extracted and shares COMDAT data with that code.
# only: x86_64
echo 'inline int &uses() { static int n; return n; }' > uses.h
cat > helper.cc <<'EOF'
#include "uses.h"
extern "C" int __popcountdi2(unsigned long) { uses() += 10; return 77; }
EOF
cat > main.cc <<'EOF'
#include "uses.h"
volatile unsigned long bits = 3;
int main() {
  uses()++;
  __asm__ volatile("" ::: "memory");
  volatile int count = __builtin_popcountl(bits);
  __asm__ volatile("" ::: "memory");
  assert(count == 77 && uses() == 11);
}
EOF
$CXX -O2 -c helper.cc
ar rcs libhelper.a helper.o
echo '#include "uses.h"
int anchor() { return uses(); }' > anchor.cc
$CXX -O2 -c anchor.cc
$CXX -O2 -flto -c main.cc
$CXX -O2 -flto main.o anchor.o libhelper.a -o prog
run ./prog
