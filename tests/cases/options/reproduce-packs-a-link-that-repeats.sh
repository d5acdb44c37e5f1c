# The tar file holds every input and a response file, and links to the same bytes elsewhere.
start_object
object main.c 'int main(void) { return 0; }'
ar rcsT libmain.a main.o
echo 'INPUT(-lmain)' >inputs.ld
echo 'extra = 1; SECTIONS { .extra : { BYTE(1) } } INSERT AFTER .text;' >extra.ld
"$LD" "$PWD/start.o" -L "$PWD" inputs.ld -T extra.ld --reproduce=case.tar -o prog
rm start.o main.o libmain.a inputs.ld extra.ld
tar xf case.tar
(cd case && "$LD" @response.txt -o again)
cmp prog case/again
