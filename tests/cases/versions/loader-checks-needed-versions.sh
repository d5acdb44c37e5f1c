# Each library's needed versions are recorded, so that an older library is refused at start-up.
for name in a b; do
  echo "${name}_1 { ${name}1; }; ${name}_2 { ${name}2; }; ${name}_3 { ${name}3; };" >$name.map
  library $name.c "int ${name}1, ${name}3; void ${name}2(void) {}" -Wl,--version-script=$name.map
done
object main.c 'extern int a1, b1; void a2(void), b2(void); int main(void) { a2(); b2(); return a1 + b1; }'
works main.o liba.so libb.so
lacks _3 readelf -V prog
echo 'b_1 { b1; b2; };' >b.map
library b.c 'int b1; void b2(void) {}' -Wl,--version-script=b.map
refused 'version .b_2. not found' run ./prog
