# PT_GNU_STACK follows -z execstack and -z stack-size.
empty_main
works main.o
has 'GNU_STACK.* RW ' readelf -l prog
works main.o -Wl,-z,execstack,-z,stack-size=0x123000
has 'GNU_STACK.* 0x123000 RWE' readelf -l prog
works main.o -Wl,-z,execstack,-z,noexecstack
has 'GNU_STACK.* RW ' readelf -l prog
