# --warn-textrel names the section, and --warn-ifunc-textrel the indirect function.
object text.s '.section .rodata; .balign 8; .quad target'
silent "$LD" -shared text.o -z notext
has "warning: creating DT_TEXTREL.*'target'.*'\.rodata'" "$LD" -shared text.o -z notext --warn-textrel
object pick.c 'static void *pick(void) { return 0; } static void f(void) __attribute__((ifunc("pick"))); void g(void) { f(); }' -fPIC
silent "$LD" -shared pick.o --warn-ifunc-textrel
has 'warning: using ifunc symbols when text relocations are allowed' "$LD" -shared pick.o -z notext --warn-ifunc-textrel
