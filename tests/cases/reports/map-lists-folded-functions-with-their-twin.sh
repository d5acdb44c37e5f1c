# A folded section has no row, and its symbols appear under the section that stands in for it.
start_object
object main.c 'int a(void) { return 0; } int b(void) { return 0; } int main(void) { return a() + b(); }' -ffunction-sections
lacks 'text\.b' "$LD" start.o main.o --icf=all -M
same 'a b' "$(grep -vF '$x' said | grep -A2 'text\.a)' | awk 'NR > 1 { print $5 }' | xargs)"
