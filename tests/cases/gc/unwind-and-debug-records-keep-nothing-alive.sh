# A dead function takes its unwind record with it.
object main.cc 'struct DeadType {}; void dead_callee() { throw DeadType(); } void dead() { try { dead_callee(); } catch (DeadType) {} }
int main() { try { throw 1; } catch (int) { return 0; } }' -g -ffunction-sections -fdata-sections
works_as_cxx main.o -Wl,--gc-sections
lacks dead nm prog
lacks 'FDE.* pc=0{16}' readelf --debug-dump=frames prog
