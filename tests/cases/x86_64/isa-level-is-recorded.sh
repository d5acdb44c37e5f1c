# -z x86-64-v2 tells the loader what the program needs.
empty_main
works main.o -Wl,-z,x86-64-v2
has 'ISA needed:.*x86-64-v2' readelf -n prog
