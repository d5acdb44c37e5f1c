# Source files, executables and cut objects are not inputs.
start_object
empty_main
works_without_libc main.o
head -c 300 main.o >cut.o
ar rcs libwhole.a main.o
head -c 400 libwhole.a >libcut.a
for input in main.c prog cut.o libcut.a; do refused "error: .*$input" "$LD" start.o $input -o out; done
