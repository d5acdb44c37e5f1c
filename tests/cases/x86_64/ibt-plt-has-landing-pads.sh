# When every input supports IBT, or -z force-ibt says so, PLT entries begin with endbr64 and still bind lazily.
library one.c 'int one(void) { return 1; }'
object two.c 'int one(void); int two(void) { return one() + 1; }' -fPIC -fcf-protection=full
object main.c 'int two(void); int main(void) { return two() != 2; }'
"$LD" -shared two.o libone.so -o libtwo.so
has endbr64 objdump -d -j .plt -j .plt.sec libtwo.so
works main.o libtwo.so libone.so -Wl,-z,force-ibt,-z,shstk
has 'IBT, SHSTK' readelf -n prog
