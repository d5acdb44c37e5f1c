# Functions and variables are located by their debug information, and members by their archives.
object a.cc '
int twice(int) { return 1; }' -g
member b.cc 'int twice(int) { return 2; } int wanted;'
object main.c 'extern int wanted; int main(void) { return wanted; }'
refused 'error: duplicate symbol: twice\(int\)' $CC main.o a.o libb.a
said '^>>> defined at a\.cc:2' '^>>> +a\.o' 'b\.o.*libb\.a|libb\.a\(b\.o\)'
