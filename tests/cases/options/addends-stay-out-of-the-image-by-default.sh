# A place that the loader fills is zero in the file, in data and in the GOT, unless the addends are asked for.
object code.c 'static int own; int *pointer __attribute__((section(".own"))) = &own;
__attribute__((visibility("hidden"))) int hidden; extern int other; int *get(void) { return &other; }' -fPIC
object other.c 'int other;' -fPIC
link() { "$LD" -shared -Bsymbolic --no-relax code.o other.o "$@" -o lib.so; }
link --apply-dynamic-relocs --no-apply-dynamic-relocs
same '' "$({ section_hex .own lib.so; section_hex .got lib.so; } | tr -d 0)"
link --apply-dynamic-relocs
same "$(address other lib.so)" "$(od -An -td8 -j "$(section_offset .got lib.so)" -N8 lib.so | xargs)"
has RELACOUNT readelf -d lib.so
link -z nocombreloc
lacks RELACOUNT readelf -d lib.so
