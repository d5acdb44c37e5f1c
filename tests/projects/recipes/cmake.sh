# json-c: a version script, a static and a shared library, and a program for each test.
build() { CFLAGS='-O1 -g' cmake_build json-c -DDISABLE_WERROR=ON; }
results() { USE_VALGRIND=0 ctest_results; }
