# An object that asks for an executable stack gets one, and the link says so unless a flag decides.
empty_main
echo '.section .note.GNU-stack,"x",%progbits' >wants.s
$CC -c wants.s
has 'wants\.o: requires an executable stack.*-z execstack' works main.o wants.o
silent works main.o wants.o -Wl,-z,execstack
silent works main.o wants.o -Wl,-z,noexecstack
