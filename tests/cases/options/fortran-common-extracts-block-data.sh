# With --fortran-common a common symbol pulls in the member that initialises it.
member data.c 'int block = 5;'
object main.c 'int block; int main(void) { return block; }' -fcommon
exits 5 works main.o libdata.a -Wl,--fortran-common
works main.o libdata.a -Wl,--no-fortran-common
