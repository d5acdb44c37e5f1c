# KEEP, EXTERN, ENTRY and symbols in expressions all survive collection; -e overrides ENTRY.
member code.c 'void kept(void) {} void named(void) {} void begin(void) {} void used(void) {} void dead(void) {}' -ffunction-sections
object empty.s ''
echo 'ENTRY(begin) EXTERN(named) SECTIONS { .text : { KEEP(*(.text.kept)) *(.text.*) } alias = used; }' >s.ld
"$LD" -T s.ld empty.o libcode.a --gc-sections -o out
in_order out kept named begin used
lacks dead nm out
same "$(address begin out)" "$(entry_point out)"
"$LD" -T s.ld empty.o libcode.a -e dead -o out
same "$(address dead out)" "$(entry_point out)"
