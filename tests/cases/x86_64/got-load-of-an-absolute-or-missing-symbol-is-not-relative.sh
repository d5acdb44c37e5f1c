# In a PIE, a load of a constant or of a null weak symbol cannot become a lea.
object code.s '.weak absent; .globl constant_of, absent_of
constant_of: mov constant@GOTPCREL(%rip), %rax; ret
absent_of: mov absent@GOTPCREL(%rip), %rax; ret'
object main.c 'long constant_of(void), absent_of(void); int main(void) { assert(constant_of() == 0x123456789 && !absent_of()); }'
for kind in -no-pie -pie -static-pie; do works $kind main.o code.o -Wl,--defsym=constant=0x123456789; done
