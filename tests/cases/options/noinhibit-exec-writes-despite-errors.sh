# Errors that leave a usable file become warnings.
object main.c 'void absent(void); int main(int argc, char **argv) { if (argc > 1) absent(); }'
has 'undefined.*absent' works -static main.o -Wl,--noinhibit-exec
