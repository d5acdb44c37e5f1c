# Two independent ELF readers accept every table of every kind of output.
object main.c '__thread int t = 1; int main(void) { return puts("x") < t; }' -g -fPIC
for kind in -no-pie -pie -static -static-pie -shared; do
  $CC $kind main.o -o out
  for reader in 'readelf -a --debug-dump=frames,info,line' 'llvm-readelf-19 --all' 'objdump -xT'; do
    [[ $kind$reader != -staticobjdump* ]] || reader='objdump -x'
    $reader out >/dev/null 2>complaints
    silent cat complaints
  done
done
