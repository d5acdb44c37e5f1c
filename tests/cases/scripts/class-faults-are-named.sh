# A class must be defined once, before its references, and have one.
object data.s '.section .p,"a"; .byte 1'
link() { echo "SECTIONS { $1 }" >s.ld && "$LD" -T s.ld data.o -e 0 -o out; }
refused "s.ld:1.*section class 'p' is undefined" link '.a : { CLASS(p) }'
refused "'p' is already defined" link 'CLASS(p) { *(.p) } CLASS(p) { *(.q) } .a : { CLASS(p) }'
refused "'p' is unreferenced" link 'CLASS(p) { *(.p) }'
refused "'p' cannot be part of another class" link 'CLASS(p) { *(.p) } CLASS(q) { CLASS(p) } .a : { CLASS(q) }'
refused 'more than 1000000 patterns' link "CLASS(p) { *($(seq -f .s%g 2000)) } .a : { $(printf 'CLASS(p) %.0s' {1..600}) }"
