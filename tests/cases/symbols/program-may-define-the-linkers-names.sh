# `end`, `etext` and section bounds are provided only where no input defines them.
object main.c 'int end = 1, etext = 2, edata = 3, __start_mine = 4; __attribute__((section("mine"))) int item = 5;
int main(void) { return end + etext + edata + __start_mine + item != 15; }'
works main.o
