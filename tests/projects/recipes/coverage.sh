# Source-based coverage keeps its counters in sections of their own, and its map in unallocated ones.
export CXX=clang++-19 CXXFLAGS='-fprofile-instr-generate -fcoverage-mapping -ffunction-sections' LDFLAGS=-Wl,--gc-sections
source "$repository/tests/projects/tinyxml2.sh"

results() {
  LLVM_PROFILE_FILE=%m.profraw xmltest_results
  llvm-profdata-19 merge run/*.profraw -o all.profdata
  llvm-cov-19 report xmltest -object libtinyxml2.so -instr-profile all.profdata | grep -E '\.cpp '
}
