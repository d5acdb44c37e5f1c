# Past the 4 GiB of ADRP a thunk holds the address, or the distance if it must be position-independent.
object code.s '.section .near,"ax"; .globl main; main: mov x19, x30; bl far; ret x19
back: mov w0, #42; ret
.section .far,"ax"; far: b back'
start_object
places='-Ttext=0x1000000 --section-start=.near=0x1100000 --section-start=.far=0x300000000'
for kind in '' '-pie --no-dynamic-linker' --pic-veneer; do exits 42 works_without_libc code.o $kind $places; done
has 'adr\s+x17' objdump -d -j .near prog
