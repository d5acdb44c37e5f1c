# A section whose inputs are not loaded joins the image if the script adds bytes to it, unless it is marked otherwise.
object data.s '.section .a,"a"; .byte 1; .section .plain,""; .byte 2'
image() {
  echo "SECTIONS { .a : { *(.a) } $1 .end : { BYTE(9) } /DISCARD/ : { *(*) } }" >s.ld
  "$LD" -T s.ld data.o -e 0 -o out && objcopy -O binary out image && od -An -tx1 image | tr -d ' '
}
same 0109 "$(image '.plain : { *(.plain) }')"
same 01020309 "$(image '.plain : { *(.plain) BYTE(3) }')"
same 0102000009 "$(image '.plain : { *(.plain) . += 2; }')"
same 0109 "$(image '.plain (INFO) : { *(.plain) . += 2; }')"
