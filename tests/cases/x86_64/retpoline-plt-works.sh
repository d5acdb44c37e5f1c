# -z retpolineplt calls imports without an indirect jump.
object main.c 'int main(void) { puts("a"); printf("%d", 1); }'
for binding in lazy now; do
  same $'a\n1' "$(works main.o -Wl,-z,retpolineplt,-z,$binding)"
  lacks 'jmp +\*' objdump -d -j .plt prog
done
