# thread_local objects have wrapper functions, weak initialisers and destructors.
object def.cc 'struct S { int n = 4; ~S() { printf("gone"); } }; thread_local S s; thread_local int plain = 1; int n() { return s.n; }'
object main.cc 'extern thread_local int plain; int n(); int main() { return n() + plain != 5; }'
same gone "$(works_as_cxx main.o def.o)"
same gone "$(works_as_cxx -static main.o def.o)"
