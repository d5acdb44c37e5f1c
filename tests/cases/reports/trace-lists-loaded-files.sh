# -t prints each file that takes part, and no member that does not.
start_object
member main.c 'int main(void) { return 0; }'
member spare.c 'int spare;'
has '^start\.o$' "$LD" -t start.o libmain.a libspare.a
said '^libmain\.a\(main\.o\)$'
never_said 'spare\.o'
