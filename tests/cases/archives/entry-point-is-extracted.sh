# The entry symbol counts as a reference.
start_object
ar rcs libstart.a start.o
member main.c 'int main(void) { return 7; }'
"$LD" libstart.a libmain.a -o prog
exits 7 run ./prog
