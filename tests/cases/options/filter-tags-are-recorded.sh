# -F and -f pass names on to the loader.
object one.c 'int one;' -fPIC
"$LD" -shared one.o -F libreal.so -o lib.so
has 'FILTER.*libreal\.so' readelf -d lib.so
"$LD" -shared one.o -f libaux.so --auxiliary=libmore.so -o lib.so
has 'AUXILIARY.*libaux\.so' readelf -d lib.so
said 'AUXILIARY.*libmore\.so'
