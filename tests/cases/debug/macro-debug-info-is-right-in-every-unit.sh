# Macro tables shared between objects through COMDAT groups still resolve from the unit whose copy was dropped.
printf '#define SHARED_WIDTH 640\n' > shared.h
printf '#include "shared.h"\n#define ONLY_FIRST 1\nint second(void);\nint main(void) { return second(); }\n' > first.c
printf '#include "shared.h"\n#define ONLY_SECOND 2\nint second(void) { return 0; }\n' > second.c
$TRIPLE-gcc -B"$LD_DIR" -g3 first.c second.c -o prog
run ./prog
gdb-multiarch -nx -batch -ex 'list second.c:3,3' -ex 'macro expand SHARED_WIDTH ONLY_SECOND ONLY_FIRST' prog 2>&1 | tee got
grep -q ' 640 2 ONLY_FIRST$' got
