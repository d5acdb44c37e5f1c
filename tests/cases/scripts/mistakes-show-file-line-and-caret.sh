# Syntax errors quote the line; errors of meaning still say where.
object empty.s ''
printf 'SECTIONS {\n  .text : { *(.text) }\n  .data { *(.data) }\n}\n' >s.ld
refused 's\.ld:3' "$LD" -T s.ld empty.o
said '\.data \{ \*\(\.data\) \}' '\^'
mistake() { printf '\n%s\n' "$1" >s.ld; refused "$2" "$LD" -T s.ld empty.o -e 0; said 's\.ld:[123]'; }
mistake 'a = absent + 1;' absent
mistake 'a = 1 / 0;' 'division by zero'
mistake 'a = ADDR(.absent);' '\.absent'
mistake 'NONSENSE(1)' NONSENSE
mistake '/* never closed' comment
mistake 'INCLUDE absent.ld' 'absent\.ld'
