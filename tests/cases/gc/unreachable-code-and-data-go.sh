# Collection follows references through code and data, removes dead cycles, and happens only on request.
object main.c 'int live_data = 1, dead_data = 2, dead_zero; __thread int dead_tls = 1;
int live_leaf(void) { return live_data; } int (*live_table)(void) = live_leaf;
void dead_b(void); void dead_a(void) { dead_b(); } void dead_b(void) { dead_a(); }
int main(void) { return live_table() != 1; }' -ffunction-sections -fdata-sections
works main.o
has dead_a nm prog
works main.o -Wl,--gc-sections
lacks dead_ nm prog
