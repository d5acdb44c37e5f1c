# A member's sections lie where its archive was named, between the files around it.
for name in a b c; do
  object $name.c "int $name; __attribute__((constructor)) static void say(void) { printf(\"$name\"); }"
done
ar rcs libb.a b.o
object main.c 'extern int b; int main(void) { return b; }'
same abc "$(works main.o a.o libb.a c.o)"
