# An unnamed namespace or another one is a likely cause. A class with a similar short name is not.
object main.cc 'namespace n { int scoped(int); } int secret(); struct V { virtual ~V() = 0; }; struct U : V {};
int main() { U u; return n::scoped(1) + secret(); }'
object other.cc 'int scoped(int) { return 0; } namespace { int secret() { return 1; } } int (*use)() = secret;'
refused 'did you mean: scoped\(int\)' $CXX main.o other.o
said 'in an unnamed namespace' 'undefined symbol: V::~V'
never_said 'did you mean: U'
