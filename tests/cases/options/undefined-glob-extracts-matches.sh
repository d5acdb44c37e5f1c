# --undefined-glob pulls in every member that defines a matching name.
for name in plug_a plug_b other; do object $name.c "int $name;"; done
ar rcs liball.a plug_a.o plug_b.o other.o
empty_main
works main.o liball.a '-Wl,--undefined-glob=plug_*'
has plug_a nm prog
said plug_b
never_said other
