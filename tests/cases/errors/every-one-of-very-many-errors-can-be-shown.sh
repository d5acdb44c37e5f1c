# Without a limit, or as warnings, each of 100,000 symbols gets its message and its place.
set +x
object many.s "$(seq 100000 | sed 's/.*/.data; .globl d&; d&: .quad u&; .size d&, 8/')"
set -x
exits 1 "$LD" many.o many.o -e 0 --error-limit=0
same 100000 "$(grep -c 'duplicate symbol' said)"
has 'many\.o:\(d100000\)' "$LD" many.o -e 0 --warn-unresolved-symbols
same 100000 "$(grep -c 'warning: undefined symbol' said)"
exits 1 "$LD" many.o -e 0 --warn-unresolved-symbols --fatal-warnings
same 20 "$(grep -c 'undefined symbol' said)"
