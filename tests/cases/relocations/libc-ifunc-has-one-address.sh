# An imported IFUNC is a plain function to the program.
library lib.c 'void *seen(void) { return strlen; }'
cat >main.c <<'EOF'
void *seen(void);
size_t (*stored)(const char *) = strlen;
int main(void) { assert(stored("four") == 4 && (void *)stored == seen() && AT(strlen) == (size_t)seen()); }
EOF
works -fno-pie -no-pie main.c liblib.so
lacks IFUNC llvm-readelf-19 --dyn-syms prog
works main.c liblib.so
