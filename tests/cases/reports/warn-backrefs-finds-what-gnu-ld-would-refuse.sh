# A reference to an earlier archive is reported, unless a group or a later copy would serve it.
member one.c 'int one(void) { return 0; }'
object main.c 'int one(void); int main(void) { return one(); }'
has 'backward reference detected: one in main\.o refers to libone\.a\(one\.o\)' works libone.a main.o -Wl,--warn-backrefs
silent works -Wl,--start-group libone.a main.o -Wl,--end-group,--warn-backrefs
silent works libone.a main.o libone.a -Wl,--warn-backrefs
silent works libone.a main.o '-Wl,--warn-backrefs,--warn-backrefs-exclude=libone*'
