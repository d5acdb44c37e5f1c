# A script's references are wrapped like any others.
member real.c 'int pick(void) { return 1; }'
member wrapper.c 'int __wrap_pick(void) { return 2; }'
object main.c 'int one(void), two(void); int main(void) { return 10 * one() + two(); }'
exits 12 works main.o -Wl,--wrap=pick,--gc-sections,--defsym=one=__real_pick,--defsym=two=pick libreal.a libwrapper.a
