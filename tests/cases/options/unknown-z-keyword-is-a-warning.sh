# Builds pass keywords meant for other linkers.
object one.c 'int one;' -fPIC
has 'warning:.*nonsense' "$LD" -shared one.o -z nonsense
