# With -gsplit-dwarf only the skeleton and the address table are linked.
object main.c 'struct box { int inside; } box = {8}; int main(void) {}' -g -gsplit-dwarf
works main.o
has 'inside = 8' debugger prog 'print box'
