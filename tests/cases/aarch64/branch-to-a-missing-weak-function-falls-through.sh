# The psABI turns such a call into a no-op in a static program.
object main.s '.weak absent; .globl main; main: mov x19, x30; mov w0, #0; bl absent; ret x19'
start_object
works_without_libc main.o
