# The kernel's and profilers' tables of function entries do not keep dead functions.
echo 'void dead(void) {} int main(void) {}' >main.c
$CLANG -ffunction-sections -fpatchable-function-entry=2 -c main.c
works main.o -Wl,--gc-sections
lacks dead nm prog
same 8 "$(section_size __patchable_function_entries prog)"
