# Whether an empty section's alignment or region moves the location counter depends on what is in and after it.
object data.s '.section .a,"a"; .byte 1; .section .b,"a"; b: .byte 2; .section .hollow,"a"'
value() {
  echo "SECTIONS { .a 0x1000 : { *(.a) } $2 .b : { *(.b) } }" >s.ld
  "$LD" -T s.ld data.o -e 0 -o out
  printf %x "$(address "$1" out)"
}
same 1001 "$(value b '.mark : ALIGN(64) { inside = .; }')"
same 1040 "$(value b '.mark : ALIGN(64) { inside = .; } after = 1;')"
same 1001 "$(value after '.mark : ALIGN(64) { . += 0; } after = .;')"
same 1040 "$(value after '.mark : ALIGN(64) { KEEP(*(.hollow)) } after = .;')"
same 1001 "$(value after '.mark : ALIGN(64) { *(.hollow) } after = .;')"
