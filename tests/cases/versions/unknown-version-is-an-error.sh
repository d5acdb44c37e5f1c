# A library's .symver needs a node of that name.
object impl.c 'void impl(void) {} __asm__(".symver impl, rate@@V9");' -fPIC
echo 'V1 { *; };' >lib.map
refused 'rate@@V9 has undefined version V9' "$LD" -shared impl.o --version-script=lib.map
