# An object cannot make the stack executable, but the link says that it asks to.
empty_main
echo '.section .note.GNU-stack,"x",%progbits' >wants.s
$CC -c wants.s
has 'wants\.o: requires an executable stack.*-z execstack' works main.o wants.o
silent works main.o wants.o -Wl,-z,execstack
silent works main.o wants.o -Wl,-z,noexecstack
