# An undefined vtable means that the first virtual function has no body.
object main.cc 'struct Shape { virtual void draw(); }; int main() { Shape s; }'
refused 'undefined symbol: vtable for Shape' $CXX main.o
said 'key function'
