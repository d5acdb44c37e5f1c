# -S drops debug information; -s drops the symbol table too, but never the dynamic one.
object main.c 'int main(void) { return puts("") < 0; }' -g
works main.o -Wl,-S
lacks '\.debug_' readelf -S prog
said '\.symtab'
works main.o -s
lacks '\.debug_|\.symtab|\.strtab' readelf -S prog
said '\.dynsym'
