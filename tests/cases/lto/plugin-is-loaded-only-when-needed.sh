# gcc names its plugin on every link; native inputs never open it.
start_object
empty_main
works_without_libc main.o -plugin ./absent.so -plugin-opt=-fresolution=x.res
$CLANG -flto -c main.c
refused 'absent\.so' "$LD" start.o main.o -plugin ./absent.so
