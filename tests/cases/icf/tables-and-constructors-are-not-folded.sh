# Entries that count by being there stay: enumerable sections, and each call of a constructor.
for n in 1 2; do
  object $n.c '__attribute__((used, section("entries"))) static const int entry = 1; extern int calls;
__attribute__((constructor)) static void up(void) { calls++; }' -ffunction-sections
done
object main.c 'extern int __start_entries[], __stop_entries[]; int calls;
int main(void) { assert(__stop_entries - __start_entries == 2 && calls == 2); }'
works main.o 1.o 2.o -Wl,--icf=all
