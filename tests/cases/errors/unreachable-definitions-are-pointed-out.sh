# A static definition, another signature, a library's for a hidden reference, and one that was discarded.
object def.c 'static void inner(void) {} void *keep = inner;'
object main.c 'void inner(void); int main(void) { inner(); }'
refused 'local definition.*static' $CC main.o def.o
said 'defined in: def\.o'

member shape.cc 'struct Shape { int area(long, char) const; }; int Shape::area(long, char) const { return 0; }'
object main.cc 'struct Shape { int area(int); }; int main() { return Shape().area(1); }'
refused 'did you mean: Shape::area\(long, char\) const' $CC main.o libshape.a
said 'defined in: libshape\.a\(shape\.o\)'

library outer.c 'void outer(void) {}'
object main.c '__attribute__((visibility("hidden"))) void outer(void); int main(void) { outer(); }'
refused 'undefined hidden symbol: outer' $CC main.o libouter.so
said 'cannot bind to a shared library' 'defined in: libouter\.so'

object first.s '.section .data.g,"awG",%progbits,g,comdat; .byte 1'
object second.s '.section .data.g,"awG",%progbits,g,comdat; .globl extra; extra: .byte 1'
object use.s '.data; .quad extra'
refused 'symbol in a discarded section: extra' "$LD" use.o first.o second.o -e 0
said 'defined in second\.o' 'section group signature: g' 'prevailing definition is in first\.o' 'referenced by use\.o'
