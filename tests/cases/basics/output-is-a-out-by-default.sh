# Without -o the output is an executable a.out.
start_object
empty_main
silent "$LD" start.o main.o
run ./a.out
