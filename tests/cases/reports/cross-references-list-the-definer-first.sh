# --cref gives each symbol's defining file, then the files that use it.
start_object
empty_main
has '^Symbol +File' "$LD" start.o main.o --cref
same 'main main.o start.o' "$(grep -A1 '^main ' said | xargs)"
