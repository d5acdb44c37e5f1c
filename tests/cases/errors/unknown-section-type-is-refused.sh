# A section of a type that only a later linker would know how to combine is an error, unless mismatches are allowed.
empty_main
echo '.section .odd,"a",%0x1234; .byte 1' | $CLANG -xassembler -c - -o odd.o
refused 'odd\.o: unknown section type 0x1234' $CC main.o odd.o
works main.o odd.o -Wl,--no-warn-mismatch
