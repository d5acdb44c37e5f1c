# With -z muldefs the first definition wins.
for n in 1 2; do object $n.c "int main(void) { return $n; }"; done
exits 1 works 1.o 2.o -Wl,-z,muldefs
exits 2 works 2.o 1.o -Wl,--allow-multiple-definition
