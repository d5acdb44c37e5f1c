# As in lld: a library's reference extracts a later member, but not once an object has called the name optional.
library user.c 'extern int value; int user(int n) { return n ? value : 0; }'
member value.c 'int value = 1;'
empty_main
object weak.c 'extern int value __attribute__((weak)); int *maybe(void) { return &value; }' -fPIC
$CC main.o libuser.so libvalue.a -o prog
has ' D value' nm prog
$CC main.o weak.o libuser.so libvalue.a -o prog
lacks ' D value' nm prog
