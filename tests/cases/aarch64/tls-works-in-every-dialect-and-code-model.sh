# Descriptors and __tls_get_addr, for the program's own variable and a library's, rewritten or not.
library far.c '__thread int far = 2;'
echo 'extern __thread int far; __thread int near = 1; static __thread int own = 3; int sum(void) { return near + far + own++; }' >sum.c
object main.c 'int sum(void); int main(void) { return sum() != 6; }'
for flags in -mtls-dialect={desc,trad}\ -mcmodel={small,tiny} '-ftls-model=initial-exec -mcmodel=tiny'; do
  $CC -fPIC -c $flags sum.c
  works main.o sum.o libfar.so
  works -static main.o sum.o far.c
  $CC -shared sum.o -o libsum.so
  works main.o libsum.so libfar.so
done
$CC -fPIC -c -mtls-dialect=trad sum.c
works main.o sum.o libfar.so
lacks 'bl\s' code_of sum prog

# The local-dynamic model, which only assembly uses.
object local.s '.globl sum; .type sum, %function; sum: stp x29, x30, [sp, #-16]!
adrp x0, :tlsldm:six; add x0, x0, :tlsldm_lo12_nc:six; bl __tls_get_addr; nop
add x0, x0, :dtprel_hi12:six, lsl #12; ldr w0, [x0, :dtprel_lo12_nc:six]; ldp x29, x30, [sp], #16; ret
.section .tdata,"awT"; .balign 4; .zero 5000; six: .word 6'
works main.o local.o
$CC -shared local.o -o libsum.so
works main.o libsum.so
