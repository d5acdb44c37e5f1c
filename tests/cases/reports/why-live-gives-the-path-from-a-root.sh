# --why-live follows references back to the entry point.
start_object
object main.c 'int leaf(void) { return 0; } int leaf_dead(void) { return 1; } int middle(void) { return leaf(); }
int main(void) { return middle(); }' -ffunction-sections
has 'live symbol: .*leaf' "$LD" start.o main.o --gc-sections '--why-live=leaf*'
said 'referenced by: .*middle' 'referenced by: .*\(main\)' '_start.*entry point'
never_said leaf_dead
