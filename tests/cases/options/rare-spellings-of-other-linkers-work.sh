# Nested groups, -a, -Y, -Os, files under the sysroot, an odd build ID and Windows quoting.
start_object
mkdir -p root/lib 'back\slash'
member pick.c 'int pick(void) { return 3; }'
library pick.c 'int pick(void) { return 4; }'
object main.c 'int pick(void); int main(void) { return pick(); }'
mv libpick.* root/lib
exits 3 works_without_libc -Os main.o --start-group --start-group -a archive -Y none:root/lib -lpick --end-group --end-group
exits 3 works_without_libc main.o --sysroot=root =/lib/libpick.a --build-id=0x123
same 0123 "$(build_id prog)"
cp main.o 'back\slash'
printf '%s\r\n' 'back\slash/main.o "root/lib/libpick.a"' >args
exits 3 works_without_libc --rsp-quoting=windows @args
object old.s '.section .ctors.1,"aw"; .quad main'
exits 3 works_without_libc main.o old.o root/lib/libpick.a --no-ctors-in-init-array
same 8 "$(section_size .ctors prog)"
