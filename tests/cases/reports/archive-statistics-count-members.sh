# --print-archive-stats shows how much of each archive was used.
start_object
empty_main
object spare.c 'int spare;'
ar rcs libboth.a main.o spare.o
has $'^2\t1\tlibboth.a$' "$LD" start.o libboth.a --print-archive-stats=-
