# Precedence, number forms and built-in functions.
check() { echo "v = $1;" >>sums.ld; sed -i "\$s/^v/v$((++count))/" sums.ld; wanted+=("$(($2))"); }
count=0 wanted=()
check '1 + 2 * 3 - 8 / 4 % 3' 5
check '1 << 4 + 1 | 3 & 6' 34
check '0x100 >> 2 == 64 && 2 != 3 || 0' 1
check '(2 < 3) + (2 <= 2) + (2 > 3) + (3 >= 4)' 2
check '0 ? 1 : 0 ? 2 : 3' 3
check '~0xf & -1 & 0xff' 240
check '!0 + !5' 1
check '4K + 1M + 10h' '4096 + 1048576 + 16'
check 'MAX(3, 9) - MIN(3, 9)' 6
check 'ALIGN(17, 16) + LOG2CEIL(17) + ABSOLUTE(1)' 38
check '1+2*(3+4)' 15
check 'DEFINED(v1) + DEFINED(absent)' 1
check 'CONSTANT(MAXPAGESIZE) + SEGMENT_START("none", 5)' 0x20005
object empty.s ''
"$LD" empty.o sums.ld -e 0 -z max-page-size=0x20000 -o out
for n in $(seq $count); do same "${wanted[n - 1]}" "$(address v$n out)"; done
