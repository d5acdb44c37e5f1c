# An assignment may adjust an object's own definition, and use the linker's symbols and merged strings.
object main.c 'extern int table[]; extern char past[], _end[], tail[]; int main(void) {
  assert(table[0] == 2 && AT(past) == AT(_end) + 1 && !strcmp(tail, "lo")); }' -fPIC
object table.c 'int table[] = {1, 2};' -fdata-sections
object text.s '.section .rodata.str1.1,"aMS",%progbits,1; .asciz "x"; .globl greeting; greeting: .asciz "hello"'
echo 'table = table + 4; PROVIDE(past = _end + 1); tail = greeting + 3;' >adjust.ld
works -pie main.o table.o text.o adjust.ld -Wl,--gc-sections
echo 'a = b; b = a;' >cycle.ld
refused 'cycle\.ld:1: symbol not found' $CC main.o table.o text.o adjust.ld cycle.ld
