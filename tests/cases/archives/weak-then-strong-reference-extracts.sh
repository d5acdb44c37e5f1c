# A later strong reference extracts the member, and the weak one then sees it.
object weak.c '__attribute__((weak)) int hook(void); int have_hook(void) { return hook != 0; }'
member hook.c 'int hook(void) { return 3; }'
object main.c 'int hook(void), have_hook(void); int main(void) { return hook() + have_hook() != 4; }'
works weak.o main.o libhook.a
works weak.o libhook.a main.o
