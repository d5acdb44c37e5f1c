# Constructors, section bounds, exports and neighbours in a section all keep things alive.
start_object
object main.c '__attribute__((section(".text.early"))) static void early(void) {} __attribute__((section(".init_array"), used)) static void (*hook)(void) = early;
__attribute__((section("table"))) int entry; extern int __start_table[]; int exported;
int neighbour(void) { return 0; } int main(void) { return __start_table[0]; }' -fPIC
why() { "$LD" start.o main.o --gc-sections "--why-live=$1" "${@:2}"; }
has 'init_array\) \(retained' why early
has 'referenced by: main\.o:\(main\)' why entry
has 'in live section: main\.o:\(\.text\)' why neighbour
silent why exported
has 'exported\) \(externally visible symbol\)' why exported -pie -E
has 'exported\) \(named on the command line' why exported -u exported
