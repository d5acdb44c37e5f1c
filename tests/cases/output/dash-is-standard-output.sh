# `-o -` writes the output to standard output, and makes no file.
start_object
empty_main
$LD start.o main.o -o named
$LD start.o main.o -o - | cat >piped
cmp named piped
[[ ! -e - ]] || fail 'there is a file called -'
