# A position-independent executable calls into libc, and is marked as an executable.
object main.c 'const char *text = "hello"; int main(void) { fprintf(stdout, "%s\n", text); }'
same hello "$(works -pie main.o)"
has 'Type: +DYN' readelf -hd prog
said 'FLAGS_1.*PIE' '\(DEBUG\)'
