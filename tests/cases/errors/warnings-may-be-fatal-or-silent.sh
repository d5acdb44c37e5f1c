# --fatal-warnings fails the link, and -w hides warnings.
empty_main
refused 'entry symbol' "$LD" main.o --fatal-warnings -o prog
test ! -e prog
has warning "$LD" main.o --fatal-warnings --no-fatal-warnings
silent "$LD" main.o -w
