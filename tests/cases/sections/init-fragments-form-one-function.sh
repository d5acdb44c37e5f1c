# .init is pasted from several files, so the padding between them must be harmless to execute.
call=call
[[ $ARCH == x86_64 ]] || call=bl
object fragment.s ".section .init,\"ax\"; .balign 64; $call early"
object main.c 'int ran; void early(void) { ran++; } int main(void) { return ran != 1; }'
works main.o fragment.o -Wl,--gc-sections
