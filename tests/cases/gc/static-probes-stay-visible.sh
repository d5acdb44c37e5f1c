# A debugger still finds the SystemTap probes, here those of libstdc++, after collection.
# only: x86_64
object main.cc 'int main() { try { throw 1; } catch (int) {} }'
works_as_cxx main.o -static-libstdc++ -Wl,--gc-sections
has 'libstdcxx +throw' debugger prog 'info probes'
