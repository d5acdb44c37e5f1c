# Empty strings, strings of many kilobytes and exported strings all survive merging.
object texts.s '.section .rodata.str1.1,"aMS",%progbits,1; .globl empty, huge, last
.byte 0; empty: .byte 0; huge: .fill 300000, 1, 65; .byte 0; last: .string "last"
.type empty, %object; .type huge, %object; .type last, %object'
object main.c 'extern char empty[], huge[], last[]; int main(void) { assert(!*empty && strlen(huge) == 300000 && !strcmp(last, "last")); }' -fPIC
works main.o texts.o -Wl,--gc-sections
$CC -shared texts.o -o libtexts.so
works main.o libtexts.so
