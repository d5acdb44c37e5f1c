# --no-rosegment leaves no segment that is only readable.
empty_main
works main.o -Wl,--no-rosegment
lacks 'LOAD.* R +0x' readelf -l prog
