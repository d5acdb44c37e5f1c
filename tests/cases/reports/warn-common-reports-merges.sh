# --warn-common finds tentative definitions that collide.
object a.c 'int value;' -fcommon
object b.c 'int value = 1;'
empty_main
silent works main.o a.o a.o b.o
has 'warning: multiple common of .?value' works main.o a.o a.o -Wl,--warn-common
has 'warning: common value is overridden' works main.o a.o b.o -Wl,--warn-common
