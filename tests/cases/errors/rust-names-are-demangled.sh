# Both of rustc's manglings read as paths.
object refs.s '.data; .quad _RNvCs1234_7mycrate6absent, _ZN5other4gone17h0123456789abcdefE'
empty_main
refused 'undefined symbol: mycrate.*::absent' $CC main.o refs.o
said 'undefined symbol: other::gone'
