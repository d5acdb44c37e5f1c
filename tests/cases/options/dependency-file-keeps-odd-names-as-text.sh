# No character in an input's name makes Make run a command or lose a prerequisite.
start_object
object main.c 'int main(void) { return 0; }'
object empty.c ''
names=('key=value.o' 'a;touch ran;.o' 'left|right.o')
for name in "${names[@]}"; do cp empty.o "$name"; done
"$LD" "${names[@]}" start.o main.o --dependency-file=prog.d -o prog
printf 'include prog.d\nprog:\n\t@echo stale\n' >Makefile
for name in "${names[@]}"; do
  touch -d yesterday ./*.o
  lacks stale make -r prog
  touch -d tomorrow "$name"
  has stale make -r prog
done
[[ ! -e ran ]]
rm 'a;touch ran;.o' 'left|right.o'
has stale make -r prog
