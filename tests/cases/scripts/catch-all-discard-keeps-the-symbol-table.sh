# Boot code ends its script by discarding everything else.
start_object
empty_main -g
echo 'SECTIONS { . = 0x1000000; .text : { *(.text) } /DISCARD/ : { *(*) } }' >s.ld
works_without_libc -T s.ld main.o
same .text "$(section_of main prog)"
lacks '\.eh_frame|\.debug' readelf -S prog
