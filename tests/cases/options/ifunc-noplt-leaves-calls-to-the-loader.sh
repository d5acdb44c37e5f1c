# Each reference to an ifunc keeps its own relocation, for a loader that patches code.
object main.c 'static int real(void) { return 0; } static void *pick(void) { return real; }
int chosen(void) __attribute__((ifunc("pick"))); int (*pointer)(void) = chosen; int _start(void) { return chosen() + 1; }'
"$LD" -pie main.o -z ifunc-noplt -z notext -o prog
has '(PLT32|CALL26) .* chosen' readelf -rd prog
said '64 .* chosen' TEXTREL
never_said 'IRELATIV|JUMP_SLOT'
refused '-z text and -z ifunc-noplt' "$LD" -pie main.o -z ifunc-noplt
objcopy --localize-symbol=chosen main.o
refused 'main\.o.*ifunc-noplt.*chosen' "$LD" -pie main.o -z ifunc-noplt -z notext
