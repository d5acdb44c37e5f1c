# With no -m the first object decides, and both names of the emulation are known.
start_object
empty_main
for flags in '' '-m aarch64linux' '-maarch64elf -EL'; do works_without_libc main.o $flags; done
refused 'start\.o' "$LD" -m elf_x86_64 start.o main.o
