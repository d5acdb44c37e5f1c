# Retained, excluded and mergeable sections stay so, and so does the need for an executable stack.
object a.s '.section .data.kept,"awR"; .globl kept; kept: .long 1
.section .private,"e"; .long 2
.section .rodata.str1.1,"aMS",%progbits,1; .globl one; one: .string "shared"
.section .gnu.warning.kept; .string "kept is used"'
object b.s '.section .rodata.str1.1,"aMS",%progbits,1; .globl two; two: .string "shared"'
object main.c 'extern char one, two; int main(void) { return AT(one) != AT(two); }'
"$LD" -r a.o -o part.o
has '\.private .* E ' readelf -S part.o
said 'gnu.warning.kept'
never_said 'GNU-stack.* X '
[[ ! -x part.o ]]
works main.o part.o b.o -Wl,--gc-sections
has ' kept' nm prog
lacks private readelf -S prog
object stack.s '' -Wa,--execstack
"$LD" -r a.o stack.o -o part.o
has 'GNU-stack.* X ' readelf -S part.o
