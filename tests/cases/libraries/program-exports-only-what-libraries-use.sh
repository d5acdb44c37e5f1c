# An executable exports what its libraries mention, or everything under -rdynamic.
library user.c 'int callback(void); extern int setting; int user(void) { return callback() + setting; }'
object main.c 'int setting = 1, user(void); int callback(void) { return 2; } void spare(void) {}
__attribute__((visibility("hidden"))) void secret(void) {} int main(void) { return user() != 3; }' -ffunction-sections
works main.o libuser.so -Wl,--gc-sections
lacks 'spare|secret| main' nm -D prog
works main.o libuser.so -rdynamic -Wl,--gc-sections
has ' T spare' nm -D prog
never_said secret
