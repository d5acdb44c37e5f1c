# A seed gives one order, and -1 the reverse.
object main.c "$(seq 9 | sed 's/.*/void f&(void) {}/') int main(void) {}" -ffunction-sections
works main.o '-Wl,--shuffle-sections=.text.f*=-1'
in_order prog f9 f5 f1
for out in 1a 1b 2a; do $CC main.o "-Wl,--shuffle-sections=.text.*=${out:0:1}" -o $out; done
cmp 1a 1b
exits 1 cmp 1a 2a
