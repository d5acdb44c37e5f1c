# -z nosectionheader leaves only what the loader reads.
empty_main -g
works main.o -Wl,-z,nosectionheader
has 'Number of section headers: +0' readelf -h prog
