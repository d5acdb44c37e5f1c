# A program that relocates itself finds its base from the file header, which therefore stays at zero.
empty_main -fPIE
works -static-pie main.o -Wl,-Ttext=0x10000000
same $((0x10000000)) "$(section_address .text prog)"
