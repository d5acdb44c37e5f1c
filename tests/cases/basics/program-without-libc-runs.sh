# The smallest link: two objects, a call, initialised data and zeroed data.
start_object
object main.c 'int six = 6, zero; const int seven = 7; int main(void) { return six * seven + zero; }' -fno-pie
"$LD" start.o main.o -o prog
exits 42 run ./prog
