# -rpath entries are joined in order, as DT_RUNPATH unless the old tag is asked for.
library one.c 'int one(void) { return 1; }'
mkdir lib
mv libone.so lib
object main.c 'int one(void); int main(void) { return one() != 1; }'
works main.o -Llib -lone -Wl,-rpath,/nowhere,-rpath='$ORIGIN/lib',-rpath-link,lib
has 'RUNPATH.*\[/nowhere:\$ORIGIN/lib\]' readelf -d prog
works main.o -Llib -lone -Wl,-R,"$PWD/lib",--disable-new-dtags
has '\(RPATH\)' readelf -d prog
