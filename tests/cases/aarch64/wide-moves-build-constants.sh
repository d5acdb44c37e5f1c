# Unsigned, signed and PC-relative MOVW groups each pick their 16 bits, and MOVN for negative values.
object code.s '.globl wide, negative, here; .type here, %function
wide: movz x0, #:abs_g3:big; movk x0, #:abs_g2_nc:big; movk x0, #:abs_g1_nc:big; movk x0, #:abs_g0_nc:big; ret
negative: movz x0, #:abs_g1_s:minus; movk x0, #:abs_g0_nc:minus; ret
here: adr x1, .; movz x0, #:prel_g1:main+4; movk x0, #:prel_g0_nc:main+8; add x0, x0, x1; ret'
object main.c 'long wide(void), negative(void), here(void);
int main(void) { assert(wide() == 0x1122334455667788 && negative() == -0x123456 && here() == AT(main)); }'
works -no-pie main.o code.o -Wl,--defsym=big=0x1122334455667788,--defsym=minus=-0x123456
