# A thin archive names files beside itself, wherever the link runs.
mkdir -p lib/objects
object lib/objects/one.c 'int one(void) { return 1; }'
object two.c 'int two(void) { return 2; }'
(cd lib && ar rcsT libthin.a objects/one.o "$OLDPWD/two.o")
object main.c 'int one(void), two(void); int main(void) { return one() + two() != 3; }'
works main.o -Llib -lthin
works main.o -Wl,--whole-archive lib/libthin.a -Wl,--no-whole-archive
rm lib/objects/one.o
refused 'one\.o' $CC main.o lib/libthin.a
