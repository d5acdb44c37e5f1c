# Under -static a named shared library is a mistake.
library one.c 'int one;'
empty_main
refused 'attempted static link of dynamic object.*libone\.so' $CC -static main.o libone.so
