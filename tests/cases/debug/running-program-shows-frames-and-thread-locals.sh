# gdb stops in a library, walks the stack, and finds a thread-local variable by its offset.
# only: x86_64
library lib.c 'int inner(int depth) { return depth; }' -g
object main.c '__thread int before = 1, mine = 77; int inner(int); int main(void) { return inner(5) != 5; }' -g
works main.o liblib.so -Wl,-rpath,"$PWD"
has 'inner \(depth=5\)' debugger prog 'set breakpoint pending on' 'break inner' run backtrace 'print mine'
said 'in main \(\) at main.c:1' '= 77'
