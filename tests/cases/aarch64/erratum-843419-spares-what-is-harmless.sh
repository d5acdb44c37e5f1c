# Only code that has the whole sequence at the end of a page is changed, and the moved access is still relocated.
start_object
try() {
  object main.s ".balign 4096; .globl main, value; main: b 1f; .org $2
1: $3; ret; .data; .balign 8; .zero 0x320; value: .quad 42"
  exits 42 works_without_libc main.o --fix-cortex-a53-843419 --no-relax
  same "$1" "$(objdump -d --start-address=$(($(address main prog) + 4)) --stop-address=$(($(address main prog) + 4112)) prog | awk '$3 == "b" { n++ } END { print n + 0 }')"
}
first='adrp x1, value' last='ldr x0, [x1, :lo12:value]'
try 1 0xffc "$first; str x2, [sp]; $last"
try 1 0xff8 "$first; stp x2, x3, [sp]; nop; $last"
try 1 0xffc "$first; ldr q1, [sp]; add x4, x4, #1; $last"
try 0 0xff4 "$first; str x2, [sp]; $last"
try 0 0xff8 "$first; add x4, x4, #1; $last"
try 0 0xff8 "$first; str x2, [sp]; cbz x1, 1b; $last"
try 0 0xff8 "adrp x1, :got:value; ldr x1, [x1, :got_lo12:value]; ldr x0, [x1]"

# The same words, as data.
object table.s '.section .table,"ax"; .balign 4096; nop; .org 0xff8; .word 0x90000001, 0xf94003e2, 0xf9400020'
"$LD" -shared table.o --fix-cortex-a53-843419 -o lib.so
same "$(section_hex .table table.o)" "$(section_hex .table lib.so)"
