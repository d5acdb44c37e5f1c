# A function that is only called keeps a zero value in .dynsym, so that the library's address stays the true one.
library lib.c 'void called(void) {} void taken(void) {}'
object main.c 'void called(void), taken(void); int main(void) { called(); return !AT(taken); }' -fno-pie
works -no-pie main.o liblib.so
has ' 0{16} .* UND called' readelf --dyn-syms prog
said ' 0*[1-9a-f][0-9a-f]* +0 FUNC .* UND taken'
