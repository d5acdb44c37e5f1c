# A link with archives, COMDATs, merged strings, folding and debug information is the same on any number of threads.
object main.cc '#include <stdexcept>
int main() { try { throw std::runtime_error("x"); } catch (std::exception &e) { return *e.what() != 120; } }' -g
for threads in 1 2 7; do
  $CXX -static-pie main.o -Wl,--threads=$threads,--gc-sections,--icf=all,--build-id -o prog$threads
  $CXX -shared -Wl,--whole-archive "$($CXX -print-file-name=libsupc++.a)" -Wl,--no-whole-archive,--threads=$threads -o lib$threads
  cmp prog1 prog$threads
  cmp lib1 lib$threads
done
run ./prog7
