# Meson and libtool read the banner and the help text.
for flag in -v -V --version; do has '^rld v[0-9]+\.[0-9]+\.[0-9]+ \(compatible with GNU linkers\)' "$LD" $flag; done
has ': supported targets:.* elf64-x86-64' "$LD" --help
said --no-whole-archive
