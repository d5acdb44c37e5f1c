# A type thrown in a library is caught in a fixed-address program, whose type information is copied.
types='struct Base { virtual ~Base(); }; struct Leaf : Base {};'
library thrower.cc "$types"' Base::~Base() {} void thrower() { throw Leaf(); }'
echo "$types"' void thrower(); int main() { try { thrower(); } catch (Base &b) { return !dynamic_cast<Leaf *>(&b); } return 1; }' >main.cc
works_as_cxx -fno-pie -no-pie main.cc libthrower.so
works_as_cxx main.cc libthrower.so
