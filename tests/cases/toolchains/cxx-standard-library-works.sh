# Streams, locales, threads and virtual inheritance use most of what C++ asks of a linker.
object main.cc '#include <iostream>
#include <thread>
int main() { std::thread([] { std::cout << 1.5 << std::string("x") << std::endl; }).join(); }' -fno-pie
for kind in -no-pie -static '-no-pie -static-libstdc++ -Wl,--gc-sections'; do same 1.5x "$(works_as_cxx $kind main.o)"; done
