# -z cet-report finds the objects that turn the protections off.
object plain.c 'int plain;' -fcf-protection=none
has 'warning: .*plain\.o.*IBT' "$LD" -shared plain.o -z cet-report=warning
refused 'plain\.o.*SHSTK' "$LD" -shared plain.o -z cet-report=error
