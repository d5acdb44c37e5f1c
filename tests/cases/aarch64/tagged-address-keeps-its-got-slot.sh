# HWASan puts a tag in the top byte of a variable's address, which no ADRP can produce.
object code.s '.globl get, tagged; .hidden tagged; get: adrp x0, :got:tagged; ldr x0, [x0, :got_lo12:tagged]; ret
.data; .globl plain; plain: .word 1; .set tagged, plain + (0x2a << 56)'
object main.c 'extern int plain; long get(void); int main(void) { return get() != AT(plain) + (0x2aL << 56); }'
works main.o code.o
