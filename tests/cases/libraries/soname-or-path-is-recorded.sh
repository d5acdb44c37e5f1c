# A library is recorded by its soname, else by the name that found it; and once only, in order.
object one.c 'int one;' -fPIC
mkdir dir
$CC -shared one.o -Wl,-soname,libnamed.so.3 -o dir/libnamed.so
$CC -shared one.o -o dir/libsearched.so
$CC -shared one.o -o dir/libpath.so
cp dir/libnamed.so dir/libcopy.so
empty_main
$CC main.o -Wl,--no-as-needed -Ldir -lsearched -lnamed dir/libpath.so -lcopy -lsearched -o prog
same 'libsearched.so libnamed.so.3 dir/libpath.so' "$(needed prog)"
