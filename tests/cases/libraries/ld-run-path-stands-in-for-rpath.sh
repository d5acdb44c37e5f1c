# LD_RUN_PATH gives the run-time search path unless -rpath does.
object main.c 'int main(void) { return 0; }'
LD_RUN_PATH=/one:/two $CC main.o -o prog
has 'PATH.*\[/one:/two\]' readelf -d prog
LD_RUN_PATH=/one $CC main.o -Wl,-rpath,/three -o prog
has 'PATH.*\[/three\]' readelf -d prog
LD_RUN_PATH= $CC main.o -o prog
lacks 'PATH' readelf -d prog
