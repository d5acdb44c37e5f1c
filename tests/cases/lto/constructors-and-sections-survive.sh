# Constructors, enumerable sections, exceptions and debug information all come through code generation.
cat >main.cc <<'EOF'
__attribute__((used, section("items"))) static int item = 3;
extern int __start_items[];
volatile int ready;
struct Up { Up() { ready = 1; } } up;
int main() { try { throw *__start_items + ready; } catch (int n) { return n != 4; } }
EOF
for compiler in "$CXX" "$CLANG"; do
  $compiler -g -O1 -flto main.cc -lstdc++ -o prog
  run ./prog
  has 'Line 5 of .*main.cc' debugger prog 'info line main'
done
