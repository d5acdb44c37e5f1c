# --unique gives each orphan input its own output section.
object own.s '.section own,"a"; .byte 1'
start_object
empty_main
works_without_libc main.o own.o own.o --unique
same 2 "$(readelf -S prog | grep -c ' own ')"
