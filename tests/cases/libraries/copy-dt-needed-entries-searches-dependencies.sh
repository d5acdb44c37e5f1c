# With --copy-dt-needed-entries a program may use what its libraries need, and records only what it uses.
mkdir far
library deep.c 'int deep(void) { return 7; }'
library idle.c 'int idle(void) { return 1; }'
library middle.c 'int deep(void), idle(void); int middle(void) { return deep() + idle(); }' -L. -ldeep -lidle
library top.c 'int middle(void); int top(void) { return middle(); }' -L. -lmiddle
mv libdeep.so far
object main.c 'int top(void), deep(void); int main(void) { return top() + deep(); }'
exits 15 works main.o -Wl,--copy-dt-needed-entries -L. -ltop -Wl,--no-copy-dt-needed-entries "-Wl,-rpath,$PWD/far:$PWD,--disable-new-dtags"
has 'NEEDED.*libdeep.so' readelf -d prog
lacks 'NEEDED.*libidle.so' readelf -d prog
