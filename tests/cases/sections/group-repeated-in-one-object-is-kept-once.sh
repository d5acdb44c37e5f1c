# Of two COMDAT groups with one signature the first stays, even if one object has both.
object twice.s '.section counted,"awG",@progbits,name_one,comdat; .byte 1
.section counted,"awG",@progbits,name_two,comdat; .byte 2'
sed -i 's/name_two/name_one/g' twice.o
object main.c 'extern char __start_counted[], __stop_counted[];
int main(void) { return 10 * (__stop_counted - __start_counted) + __start_counted[0]; }'
exits 11 works main.o twice.o
