# --require-defined is -u that insists.
member plugin.c 'int plugin;'
empty_main
works main.o -Wl,--require-defined=plugin,--gc-sections libplugin.a
has plugin nm prog
refused absent $CC main.o -Wl,--require-defined=absent
