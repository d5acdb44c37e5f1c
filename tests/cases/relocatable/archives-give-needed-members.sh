# -r extracts as any link does.
member one.c 'int one(void) { return 1; }'
member spare.c 'int spare;'
object user.c 'int one(void); int user(void) { return one(); }'
"$LD" -r user.o libone.a libspare.a -o part.o
has ' T one' nm part.o
never_said spare
"$LD" -r --whole-archive libspare.a -o part.o
has spare nm part.o
