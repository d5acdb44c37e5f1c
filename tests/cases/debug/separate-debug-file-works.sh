# Distributions move debug information to a file of its own after the link.
object main.c 'int answer = 42; int main(void) {}' -g
works main.o -Wl,--build-id
objcopy --only-keep-debug prog prog.debug
objcopy --strip-all --add-gnu-debuglink=prog.debug prog
run ./prog
has '= 42' debugger prog 'print answer'
same "$(build_id prog)" "$(build_id prog.debug)"
