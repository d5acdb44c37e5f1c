# sh_link follows its section, and versioned names keep their suffixes.
object a.s '.section .text.f,"ax"; .globl f; f: ret; .symver f, api@@V1; .section .text.g,"ax"; g: ret
.section meta,"awo",%progbits,f; .quad f; .section meta,"awo",%progbits,g; .quad g'
"$LD" -r a.o -o part.o
echo 'V1 { global: api; local: *; };' >lib.map
"$LD" -shared part.o --version-script=lib.map --gc-sections -o lib.so
same api@@V1 "$(exports lib.so)"
same 8 "$(section_size meta lib.so)"
