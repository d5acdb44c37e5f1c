# --sort-common puts the most strictly aligned first, or last.
object commons.s '.comm two,2,2; .comm eight,8,8; .comm four,4,4'
"$LD" commons.o --sort-common -e 0 -o out
in_order out eight four two
"$LD" commons.o --sort-common=ascending -e 0 -o out
in_order out two four eight
