# Profilers and debuggers read sizes, types and sections from .symtab; assembler temporaries stay out.
object main.c 'static int helper(void) { return 0; } long table[5] = {1}; __thread int slot; __attribute__((weak)) int soft;
int main(void) { return helper() + !"text"; }'
works main.o
has ' 40 OBJECT +GLOBAL +DEFAULT .* table$' readelf -s prog
said '[1-9][0-9]* FUNC +LOCAL .* helper$' '0{16} +4 TLS +GLOBAL .* slot$' 'OBJECT +WEAK .* soft$'
never_said ' \.L'
same .data "$(section_of table prog)"
