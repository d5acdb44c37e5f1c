# TinyXML-2, a C++ library and its test program, which several recipes build with different compilers and flags.
build() { cmake_build tinyxml2 -Dtinyxml2_BUILD_TESTING=ON; }

xmltest_results() {
  mkdir -p run/resources/out
  cp -r "$source/resources" run
  (cd run && ${emulator:-} ../xmltest) | grep -aE '^(\[(pass|fail)\]|Pass [0-9]+)' | cut -c1-40
}

results() { xmltest_results; }
