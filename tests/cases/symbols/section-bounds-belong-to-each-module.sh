# A library and a program each see their own section of one name; bounds of an absent section are null if weak.
list='extern int __start_items[] __attribute__((visibility("hidden"))), __stop_items[] __attribute__((visibility("hidden")));'
library items.c "$list"'__attribute__((section("items"))) int a[3] = {1}; int count(void) { return __stop_items - __start_items; }'
object main.c 'extern int __start_items[], __stop_items[], __start_absent[] __attribute__((weak));
__attribute__((section("items"))) int b[2] = {1}; int count(void);
int main(void) { assert(count() == 3 && __stop_items - __start_items == 2 && !AT(__start_absent)); }'
works main.o libitems.so
