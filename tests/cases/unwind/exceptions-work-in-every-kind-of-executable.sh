# Static programs register .eh_frame by its start and its terminator; the others search its header.
object main.cc '#include <stdexcept>
struct Guard { int &n; ~Guard() { n++; } };
void thrower(int &n) { Guard g{n}; throw std::runtime_error("why"); }
int main() { int n = 0; try { thrower(n); } catch (const std::exception &e) { return n != 1 || strcmp(e.what(), "why"); } return 1; }' \
  -ffunction-sections
for kind in -no-pie -pie -static -static-pie '-static -Wl,--gc-sections' '-static-libstdc++ -static-libgcc'; do
  works_as_cxx $kind main.o
done
