# More program headers than the file header can count are an error, not a file that has lost some.
object notes.s "$(seq 66000 | sed 's/.*/.section .note&, "aw", %note; .long 0, 0, 1; .section .gap&, "aw"; .long 0/')"
refused 'program headers' $LD -shared notes.o -o libnotes.so
