# Inline functions, their statics and template members are shared between objects.
shared='inline int &counter() { static int n; return n; } template <class T> struct Box { static T v; }; template <class T> T Box<T>::v = 5;'
object a.cc "$shared"' void *a() { counter()++; Box<int>::v++; return (void *)counter; }'
object main.cc "$shared"' void *a(); int main() { assert(a() == (void *)counter && counter() == 1 && Box<int>::v == 6); }'
works main.o a.o
works a.o main.o -Wl,--gc-sections
