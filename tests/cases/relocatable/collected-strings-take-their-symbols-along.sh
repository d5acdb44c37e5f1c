# A local symbol on a string that nothing uses does not linger as an undefined one.
object a.s '.section .rodata.str1.1,"aMS",%progbits,1; spare: .string "spare"; used: .string "used"
.data; .globl text; text: .quad used + 1'
object main.c 'extern char *text; int main(void) { return strcmp(text, "sed"); }'
"$LD" -r -O2 --gc-sections -u text a.o -o part.o
lacks 'LOCAL .* UND spare' readelf -s part.o
works main.o part.o
works main.o a.o -Wl,--gc-sections,--emit-relocs
lacks 'LOCAL .* UND spare' readelf -s prog
