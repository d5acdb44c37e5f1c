# -v prints the banner and links; --version only prints.
start_object
empty_main
has GNU "$LD" --version start.o main.o -o prog
test ! -e prog
has GNU "$LD" -v start.o main.o -o prog
run ./prog
