# A table built from many files follows the command line, and each file's own order.
for n in 1 2 3; do object $n.s ".section list,\"a\",%progbits,unique,1; .ascii \"$n\"; .section list,\"a\",%progbits,unique,2; .ascii \"-\""; done
object main.c 'extern char __start_list[], __stop_list[]; int main(void) { fwrite(__start_list, 1, __stop_list - __start_list, stdout); }'
same 3-1-2- "$(works main.o 3.o 1.o 2.o)"
