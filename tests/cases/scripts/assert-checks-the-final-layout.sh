# ASSERT fails with its message, wherever it stands, and only on final values.
object data.s '.data; .zero 32'
script() { echo "ASSERT(finish > 0, \"early\") SECTIONS { .data : { *(.data) ASSERT(. > 0, \"inside\"); } finish = .;
. = ASSERT(SIZEOF(.data) <= $1, \"data is too big\"); }" >check.ld; }
script 32
silent "$LD" -T check.ld data.o -e 0
script 31
refused 'data is too big' "$LD" -T check.ld data.o -e 0
