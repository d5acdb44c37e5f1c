# A cross build, tested under QEMU.
export CC=aarch64-linux-gnu-gcc CXX=aarch64-linux-gnu-g++ CXXFLAGS='-O1 -g'
emulator='qemu-aarch64 -L /usr/aarch64-linux-gnu'
source "$repository/tests/projects/tinyxml2.sh"
