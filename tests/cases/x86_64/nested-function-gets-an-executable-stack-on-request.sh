# A trampoline on the stack runs under -z execstack.
echo 'int call(int (*f)(void)) { return f(); } int main(int argc, char **argv) { int get(void) { return argc; } return call(get) != 1; }' >main.c
works main.c -Wl,-z,execstack
# The compiler asks for it, so the flag is not needed.
has 'requires an executable stack' works main.c
