# A text file named like a library lists the real ones, as libc.so does.
member a.c 'int a(void) { return 1; }'
library b.c 'int b(void) { return 2; }'
library spare.c 'int spare;'
mkdir lib
mv liba.a lib
printf '/* a comment */\nGROUP ( liba.a AS_NEEDED ( %s/libspare.so ) )\nINPUT(-lb)\n' "$PWD" >lib/libwrap.so
object main.c 'int a(void), b(void); int main(void) { return a() + b() != 3; }'
works main.o -Wl,--no-as-needed -Llib -L. -lwrap
same libb.so "$(needed prog)"
