# --print-gc-sections and --print-icf-sections name what went.
start_object
object main.c 'void dead(void) {} int a(void) { return 0; } int b(void) { return 0; } int main(void) { return a() + b(); }' -ffunction-sections
has 'removing unused section main\.o:\(\.text\.dead\)' "$LD" start.o main.o --gc-sections --print-gc-sections
never_said 'text\.main'
silent "$LD" start.o main.o --gc-sections --print-gc-sections=removed
has 'text\.dead' cat removed
has 'selected section main\.o:\(\.text\.a\)' "$LD" start.o main.o --icf=all --print-icf-sections
said 'removing identical section main\.o:\(\.text\.b\)'
