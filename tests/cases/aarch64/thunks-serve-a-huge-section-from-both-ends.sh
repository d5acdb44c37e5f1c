# One input section that is longer than a branch's reach has thunks before and after it.
object huge.s '.globl _start, first, last; _start: bl last; mov x8, #93; svc #0
first: mov w0, #42; ret
.section .text.rest,"ax"; .zero 130 << 20; last: b first'
object whole.s '.globl _start; _start: b tail; .globl back; back: mov x8, #93; svc #0; .zero 130 << 20; .globl leave; leave: b finish'
object tail.s '.globl tail; tail: b leave'
object head.s '.globl finish; finish: mov w0, #42; b back'
for objects in huge.o 'head.o whole.o tail.o'; do exits 42 link_and_run "$LD" $objects; done
rm ./*.o prog
