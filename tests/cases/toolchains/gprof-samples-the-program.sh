# gcrt1.o uses __executable_start and etext.
echo 'int main(void) {}' >main.c
works -pg main.c
test -s gmon.out
