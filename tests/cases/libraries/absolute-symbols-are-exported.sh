# A library exports an absolute symbol with its value.
library lib.s '.globl limit; limit = 77'
has '0+4d .* ABS limit' readelf --dyn-syms liblib.so
