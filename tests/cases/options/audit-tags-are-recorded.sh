# --audit and --depaudit pass names on to the loader.
object one.c 'int one;' -fPIC
"$LD" -shared one.o --audit=a.so --audit b.so --depaudit=c.so -o lib.so
has '\(AUDIT\).*\[a\.so:b\.so\]' readelf -d lib.so
said 'DEPAUDIT.*c\.so'
