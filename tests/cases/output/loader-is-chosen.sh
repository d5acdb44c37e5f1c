# --dynamic-linker names the interpreter, and --no-dynamic-linker leaves it out.
empty_main
$CC main.o -Wl,--dynamic-linker=/opt/loader.so -o prog
has 'interpreter: /opt/loader.so\]' readelf -l prog
$CC main.o -Wl,--no-dynamic-linker -o prog
lacks INTERP readelf -l prog
