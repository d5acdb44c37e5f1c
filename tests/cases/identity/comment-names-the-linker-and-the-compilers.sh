# .comment keeps one copy of each compiler's name, and gains rld's.
empty_main
works main.o
has ' rld v?[0-9]' readelf -p .comment prog
same 1 "$(grep -c 'GCC: (Debian 12' said)"
