# A live use of __start_X keeps every X by default; a dead use keeps nothing.
object items.c '__attribute__((used, section("wanted"))) static int wanted_item = 1;
__attribute__((used, section("unwanted"))) static int unwanted_item = 1;'
object main.c 'extern int __start_wanted[], __start_unwanted[]; int dead(void) { return *__start_unwanted; }
int main(void) { return *__start_wanted != 1; }' -ffunction-sections
works main.o items.o -Wl,--gc-sections
lacks unwanted_item nm prog
