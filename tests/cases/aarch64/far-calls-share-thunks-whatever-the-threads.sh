# Thousands of calls to the same distant functions get one thunk each, and the same bytes from any number of threads.
object calls.s ".globl main; main: mov x19, x30; mov w0, #0; $(for _ in 1 2; do printf 'bl f%d; ' {1..3000}; done) cmp w0, #1, lsl #12; cset w0, lo; ret x19"
object far.s ".section .far,\"ax\"; $(for name in f{1..3000}; do echo ".globl $name; $name: add w0, w0, #1; ret"; done)"
start_object
works_without_libc calls.o far.o --section-start=.far=0x20000000 --threads=1
same 3000 "$(objdump -d -j .text prog | grep -c 'br\s*x16')"
"$LD" start.o calls.o far.o --section-start=.far=0x20000000 --threads=4 -o again
cmp prog again
