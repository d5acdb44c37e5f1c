# Piped messages are plain.
refused absent "$LD" absent.o
never_said $'\e'
refused $'\e\\[' "$LD" absent.o --color-diagnostics=always
refused $'\e\\[' env -u NO_COLOR TERM=xterm script -qec "'$LD' absent.o" /dev/stdout
