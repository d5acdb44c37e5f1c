# A response file may name another, and quote or escape spaces.
start_object
object main.c 'int one(void); int main(void) { return one() != 1; }'
object one.c 'int one(void) { return 1; }'
mv main.o 'my main.o'
mv one.o 'my one.o'
printf '"my main.o"\n\n  @inner -o\nprog' >outer
echo 'my\ one.o' >inner
"$LD" start.o @outer
run ./prog
