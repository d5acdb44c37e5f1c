# --remap-inputs swaps a file for another, from the command line or a file.
start_object
object new.c 'int main(void) { return 0; }'
works_without_libc '--remap-inputs=ol?.o=new.o' old.o
printf '# comment\nold.o=new.o\n' >remaps
works_without_libc --remap-inputs-file=remaps old.o
