# A library may leave symbols undefined unless -z defs; a program may not unless told so.
object main.c 'void absent(void); int main(int argc, char **argv) { if (argc > 1) absent(); }' -fPIC
silent $CC -shared main.o
for flag in -z,defs --no-undefined; do refused absent $CC -shared main.o -Wl,$flag; done
silent $CC -shared main.o -Wl,-z,defs,-z,undefs
for policy in ignore-all ignore-in-object-files; do silent $CC main.o -Wl,--unresolved-symbols=$policy; done
refused absent $CC main.o -Wl,--unresolved-symbols=ignore-in-shared-libs
has 'warning: undefined.*absent' $CC main.o -Wl,--warn-unresolved-symbols
refused absent $CC main.o -Wl,--warn-unresolved-symbols,--error-unresolved-symbols
