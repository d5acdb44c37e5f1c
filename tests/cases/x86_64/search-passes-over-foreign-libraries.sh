# Multilib folders on the search path hold libraries of the same name for other machines.
start_object
member main.c 'int main(void) { return 0; }'
mkdir foreign
clang-19 --target=i386-linux-gnu -c main.c -o foreign/main.o
ar rcs foreign/libmain.a foreign/main.o
works_without_libc -Lforeign -L. -lmain
