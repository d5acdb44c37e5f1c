# The definition is in a library that only another library needs.
library deep.c 'int deep(void) { return 7; }'
library middle.c 'int deep(void); int middle(void) { return deep(); }' -L. -ldeep
library top.c 'int middle(void); int top(void) { return middle(); }' -L. -lmiddle
object main.c 'int top(void), deep(void); int main(void) { return top() + deep(); }'
refused 'DSO missing from command line' $CC main.o -L. -ltop
said 'defined in: .*libdeep.so'
