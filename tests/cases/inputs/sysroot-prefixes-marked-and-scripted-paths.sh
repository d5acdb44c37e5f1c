# `=` in -L, and absolute paths in a script inside the sysroot, start from the sysroot.
mkdir -p root/opt/lib root/opt/real
start_object
member main.c 'int main(void) { return 0; }'
mv libmain.a root/opt/real
echo 'GROUP(/opt/real/libmain.a)' >root/opt/lib/libwrap.so
works_without_libc --sysroot="$PWD/root" -L=/opt/lib -lwrap
works_without_libc -L=/opt/real -lmain --sysroot="$PWD/root"
