# A program's link fails if one of its libraries needs a symbol that nothing supplies.
library user.c 'void absent(void); void user(int n) { if (n) absent(); }'
object main.c 'void user(int); int main(void) { user(0); }' -fPIC
refused 'undefined reference.*absent' $CC main.o libuser.so
said 'libuser\.so'
works main.o libuser.so -Wl,--allow-shlib-undefined
silent $CC -shared main.o libuser.so
refused absent $CC -shared main.o libuser.so -Wl,--no-allow-shlib-undefined
object hidden.c '__attribute__((visibility("hidden"))) void absent(void) {}'
refused 'absent.*referenced by DSO' $CC main.o hidden.o libuser.so
