# GNU's and LLVM's strip rebuild the file from its headers, without complaint.
object main.c '__thread int t = 1, z; int *const p = &(int){2}; int main(void) { return t + z + *p != 3; }' -g -fPIC
for kind in -no-pie -pie -static -static-pie; do
  $CC $kind main.o -o prog
  for tool in strip llvm-strip-19; do
    silent $tool prog -o stripped
    run ./stripped
  done
done
$CC -shared main.o -o libmain.so
silent strip --strip-unneeded libmain.so
works libmain.so
