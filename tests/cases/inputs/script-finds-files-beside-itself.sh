# A relative name in a script is looked for in the script's folder.
mkdir elsewhere
object elsewhere/one.c 'int one(void) { return 1; }'
echo 'INPUT(one.o)' >elsewhere/list.ld
object main.c 'int one(void); int main(void) { return one() != 1; }'
works main.o elsewhere/list.ld
