# --compress-sections takes a glob, a format and a level.
object bulk.s '.section .bulk,"",%progbits; .fill 100000, 1, 7'
empty_main
works main.o bulk.o '-Wl,--compress-sections=.bu*=zstd:3'
has 'ZSTD, 0*186a0' readelf -t prog
