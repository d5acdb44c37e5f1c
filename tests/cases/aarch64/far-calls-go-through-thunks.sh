# Calls and tail calls, forwards and backwards, reach past 128 MiB.
object code.s '.section .near,"ax"; .globl main; main: mov x19, x30; bl far; mov x30, x19; b finish
back: mov w0, #40; ret
.section .far,"ax"; far: mov x20, x30; bl back; add w0, w0, #1; ret x20
finish: add w0, w0, #1; ret'
start_object
for kind in '' '-pie --no-dynamic-linker'; do
  exits 42 works_without_libc code.o $kind --section-start=.near=0x1000000 --section-start=.far=0x20000000
done
