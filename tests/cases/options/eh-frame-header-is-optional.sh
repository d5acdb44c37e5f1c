# The header is made on request.
start_object
empty_main -fasynchronous-unwind-tables
works_without_libc main.o --eh-frame-hdr --no-eh-frame-hdr
lacks GNU_EH_FRAME readelf -l prog
works_without_libc main.o --eh-frame-hdr
has GNU_EH_FRAME readelf -l prog
