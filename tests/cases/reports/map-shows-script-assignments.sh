# Assignments and data commands appear where they take effect.
object data.s '.data; .byte 1'
echo 'SECTIONS { . = 0x5000; .data : { *(.data) marker = .; LONG(7) } }' >map.ld
has '5001 .*marker = \.' "$LD" -T map.ld data.o -e 0 --print-map
said 'LONG ?\( ?7 ?\)'
