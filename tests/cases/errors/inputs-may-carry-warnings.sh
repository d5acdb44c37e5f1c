# .gnu.warning.NAME speaks to the live users of NAME, from an object or a library, and .gnu.warning to everyone.
source='void old(void) {} __asm__(".section .gnu.warning.old; .string \"old is unsafe\"; .text");'
library old.c "$source"
object old.c "$source"
object main.c 'void old(void); int main(void) { old(); }'
for provider in old.o libold.so; do
  has 'warning: old is unsafe' works main.o $provider -Wl,--fatal-warnings
  said 'main\.o:\(main\)'
done
object main.c 'void old(void); void dead(void) { old(); } int main(void) {}' -ffunction-sections
silent works main.o old.o -Wl,--gc-sections
object always.s '.section .gnu.warning; .string "do not ship"'
has 'warning: always\.o: do not ship' works main.o old.o always.o
