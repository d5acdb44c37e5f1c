# In every kind of output, a relocation's symbol and addend add up to the address that was stored.
object first.s '.section .rodata.str1.1,"aMS",%progbits,1; .globl text; .string "pad"; text: .string "shared"'
object second.s '.section .rodata.str1.1,"aMS",%progbits,1; .string "other"; .Ltext: .string "shared"
.section .text.f,"ax"; .globl f; .hidden f; f: ret; .section .text.g,"ax"; .Lg: ret
.data; .globl to_text, to_code; to_text: .quad .Ltext; to_code: .quad .Lg'
empty_main -fPIC
target_of() {
  read -r _ _ _ base _ _ addend < <(readelf -r prog | grep "^0*$(printf %x "$(address $1 prog)") .*64 .* + ")
  echo $((0x$base + 0x$addend))
}
for kind in -no-pie -pie -static -shared; do
  $CC $kind main.o first.o second.o -Wl,--emit-relocs,--icf=all -o prog
  same "$(address text prog)" "$(target_of to_text)"
  same "$(address f prog)" "$(target_of to_code)"
  has 'rela\.eh_frame' readelf -aW prog
  never_said Warning
  strip prog
  [[ $kind == -shared ]] || run ./prog
done
