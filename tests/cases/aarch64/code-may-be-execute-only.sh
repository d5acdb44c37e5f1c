# --execute-only takes read permission from the segments of code.
start_object
empty_main
works_without_libc main.o --execute-only
has 'LOAD.*0x[0-9a-f]+   E ' readelf -l prog
