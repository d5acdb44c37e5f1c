# Code that its compiler has not marked as free of data is reported.
object pure.s '.section .text.pure,"0x20000006",%progbits; ret'
object mixed.s '.section .text.mixed,"ax"; ret'
silent "$LD" -shared pure.o -z execute-only-report=error
refused 'mixed\.o:\(\.text\.mixed\).*PURECODE' "$LD" -shared pure.o mixed.o -z execute-only-report=error
