# A local symbol of a discarded group cannot be reached from outside it.
object first.s '.section .data.g,"awG",%progbits,g,comdat; .byte 1'
object second.s '.section .data.g,"awG",%progbits,g,comdat; inside: .byte 1; .data; .balign 8; .quad inside'
empty_main
refused 'discarded section' $CC main.o first.o second.o
said 'second\.o'
