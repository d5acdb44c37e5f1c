# CMake probes the linker, and links a library and a program with a run path.
# only: x86_64
echo 'int one(void) { return 1; }' >one.c
echo 'int one(void); int main(void) { return one() != 1; }' >main.c
printf '%s\n' 'cmake_minimum_required(VERSION 3.20)' 'project(p C)' 'add_library(one SHARED one.c)' \
  'add_executable(prog main.c)' 'target_link_libraries(prog one)' 'install(TARGETS prog one)' >CMakeLists.txt
LDFLAGS=-B$LD_DIR cmake -GNinja -B build -DCMAKE_INSTALL_PREFIX=installed -DCMAKE_INSTALL_RPATH='$ORIGIN/../lib'
ninja -C build install
build/prog
rm -r build
installed/bin/prog
