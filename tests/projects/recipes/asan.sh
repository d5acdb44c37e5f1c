# AddressSanitizer finds its global variables through sections, and its runtime interposes on libc.
export CXX=clang++-19 CXXFLAGS='-g -fsanitize=address -ffunction-sections -fdata-sections' LDFLAGS=-Wl,--gc-sections
source "$repository/tests/projects/tinyxml2.sh"
