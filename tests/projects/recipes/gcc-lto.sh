# GCC's plugin.
export CXX=g++ CXXFLAGS='-O1 -flto'
source "$repository/tests/projects/tinyxml2.sh"
