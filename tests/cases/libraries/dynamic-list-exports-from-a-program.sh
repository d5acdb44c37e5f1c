# --dynamic-list exports the matching symbols and keeps them from collection.
object main.cc 'extern "C" { void api_a() {} void api_b() {} void other() {} } namespace ns { void f(int) {} } int main() {}' \
  -ffunction-sections
echo '{ api_*; extern "C++" { "ns::f(int)"; }; };' >list
works main.o -Wl,--dynamic-list=list,--gc-sections
same '_ZN2ns1fEi api_a api_b' "$(exports prog)"
