# --just-symbols takes another image's symbols as absolute, and none of its contents.
object rom.s '.globl routine; routine: ret'
"$LD" rom.o -e routine -Ttext=0x7000000 -o rom
object main.c 'extern char routine[]; char *volatile stored = routine; int main(void) { return (long)stored != 0x7000000; }'
works -no-pie main.o -Wl,--just-symbols=rom
