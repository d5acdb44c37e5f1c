# Data has source lines too, and a file without debug information is known by its source's name.
object a.c '
extern int absent;
int *pointer = &absent;
int twice = 1;' -g
object b.c 'int twice = 2;'
refused 'duplicate symbol: twice' "$LD" a.o b.o -e 0
said '^>>> defined at a\.c:4$' '^>>> +a\.o:\(twice\)$' '^>>> defined at b\.c$'
refused '^>>> referenced by a\.c:3$' "$LD" a.o -e 0
