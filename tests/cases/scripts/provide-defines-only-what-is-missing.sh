# PROVIDE yields to a definition, is absent if unused, and may lean on another PROVIDE. HIDDEN ones are not exported.
object refs.s '.data; .globl own; own: .quad own, given, chained, secret, plain_hidden'
echo 'PROVIDE(own = 1); PROVIDE(given = 2); PROVIDE(unused = absent); PROVIDE(base = 3); PROVIDE(chained = base + 1);
PROVIDE_HIDDEN(secret = 5); HIDDEN(plain_hidden = 6);' >provide.ld
"$LD" -shared refs.o provide.ld -o lib.so
same '.data 2 4 5' "$(section_of own lib.so) $(address given lib.so) $(address chained lib.so) $(address secret lib.so)"
lacks unused nm lib.so
lacks 'secret|plain_hidden' nm -D lib.so
