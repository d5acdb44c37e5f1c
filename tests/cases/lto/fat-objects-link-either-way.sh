# An object with both code and bitcode links with the plugin or without, and its bitcode stays out of the output.
object main.c 'int main(void) { return 0; }' -O2 -flto -ffat-lto-objects
for flag in -flto '-fno-lto -fno-use-linker-plugin'; do
  works $flag main.o
  lacks 'gnu\.lto' readelf -S prog
done
$CLANG -O2 -flto -ffat-lto-objects -c main.c
works main.o
lacks 'llvm\.lto' readelf -S prog
