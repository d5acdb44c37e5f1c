# LLVM's plugin, with a back end for each module.
export CXX=clang++-19 CXXFLAGS='-O1 -flto=thin'
source "$repository/tests/projects/tinyxml2.sh"
