# The default output runs on kernels with any page size.
empty_main
works main.o
same 0x10000 "$(readelf -l prog | awk '$1 == "LOAD" { print $NF }' | sort -u)"
