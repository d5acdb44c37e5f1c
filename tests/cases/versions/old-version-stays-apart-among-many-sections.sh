# Two symbols whose section numbers both overflow 16 bits are not taken for one definition.
object many.s "$(seq -f '.section .text.%g, "ax"' 66000)
.section .text.old, \"ax\"; .globl old; old: ret; .symver old, pick@V1
.section .text.new, \"ax\"; .globl pick; pick: ret"
echo 'V1 {};' >versions
$LD -shared many.o --version-script versions -o libmany.so
same 'old pick pick@V1' "$(exports libmany.so)"
