# The message has the demangled name, the source line, and the object and function of each reference.
object main.cc 'namespace ns { int absent(int); }

int main() { return ns::absent(1); }' -g
member user.cc 'namespace ns { int absent(int); } int user() { return ns::absent(2); }'
refused 'error: undefined symbol: ns::absent\(int\)$' $CC main.o -Wl,-u,_Z4userv libuser.a -o prog
said '^>>> referenced by main\.cc:3' '^>>> +main\.o:\(main\)' 'user\.o.*user\(\).*libuser\.a|libuser\.a\(user\.o\)'
same 1 "$(grep -c 'undefined symbol' said)"
test ! -e prog
refused 'undefined symbol: _ZN2ns6absentEi' $CC main.o -Wl,--no-demangle
