# The depfile names objects, archives and scripts, escaped so that make reads it.
start_object
member main.c 'int main(void) { return 0; }'
mv start.o 'my $tart#.o'
echo '{ local: *; };' >lib.map
echo 'INPUT(-lmain)' >inputs.ld
"$LD" 'my $tart#.o' -L. inputs.ld --version-script=lib.map --dependency-file=prog.d -o prog
printf 'prog:\n\tfalse\ninclude prog.d\n' >Makefile
make -q prog
for input in 'my $tart#.o' libmain.a inputs.ld lib.map; do exits 1 make -q -W "$input" prog; done
