# What a shared library needs comes out of an archive, and the executable exports it.
library user.c 'int hook(void); int user(void) { return hook(); }'
member hook.c 'int hook(void) { return 4; }'
object main.c 'int user(void); int main(void) { return user() != 4; }'
works main.o libuser.so libhook.a
works main.o libuser.so libhook.a -Wl,--gc-sections
