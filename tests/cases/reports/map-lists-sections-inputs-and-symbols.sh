# The map gives true addresses, names members by archive, and goes to a file or to standard output.
start_object
member main.cc 'int table[4] = {1}; int helper(int) { return 0; } int main() { return helper(1); }'
works_without_libc libmain.a -Map=prog.map
has "^ *0*$(printf %x "$(section_address .data prog)") .* \.data$" cat prog.map
said 'libmain\.a\(main\.o\):\(\.text\)' "^ *0*$(printf %x "$(address _Z6helperi prog)") .* helper\(int\)$" 'VMA +LMA +Size'
"$LD" start.o libmain.a -M -o prog | cmp - prog.map
