# LLVM's plugin, with one module for the whole link.
export CXX=clang++-19 CXXFLAGS='-O1 -flto'
source "$repository/tests/projects/tinyxml2.sh"
