# The JSON is stored in .note.package, with %-escapes decoded.
start_object
empty_main
works_without_libc main.o '--package-metadata={"name":"demo"}'
has 'FDO.*\{"name":"demo"\}' readelf -n prog
works_without_libc main.o '--package-metadata={"a":1%2c"b":2}'
has '\{"a":1,"b":2\}' readelf -n prog
