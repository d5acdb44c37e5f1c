# -l takes the first folder that has either form, and the shared form within it. -L applies wherever it stands.
mkdir first second
library pick.c 'int pick(void) { return 1; }'
member pick.c 'int pick(void) { return 2; }'
cp libpick.a first
cp libpick.a libpick.so second
object main.c 'int pick(void); int main(void) { return pick(); }'
exits 1 works main.o -Lsecond -Lfirst -lpick
exits 2 works main.o -Wl,-lpick,-Lmissing,-Lfirst,-Lsecond
exits 2 works main.o -Wl,--library-path=second,--library=:libpick.a
