# Builds append flags to undo earlier ones.
object main.c 'void unused(void) {} int main(void) {}' -ffunction-sections
works main.o -Wl,--gc-sections,--no-gc-sections,-z,now,-z,lazy,--build-id,--build-id=none,-E,--no-export-dynamic
has unused nm prog
lacks 'NOW|Build ID| unused' readelf -dn --dyn-syms prog
