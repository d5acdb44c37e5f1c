# Post-link optimisers and the kernel's build read the relocations of the finished image.
object main.c 'int target; static int own[4]; int *pointer = &target, *second = own + 2; void dead(void) { puts(""); } int main(void) { return pointer == second; }' \
  -g -ffunction-sections
works -no-pie main.o -Wl,--emit-relocs,--gc-sections
has "^0*$(printf %x "$(address pointer prog)") .*64 .* target \+ 0" readelf -r prog
said '\.rela\.text' '\.rela\.debug_info'
never_said Warning
read -r _ _ _ base _ _ addend < <(grep "^0*$(printf %x "$(address second prog)") " said)
same $(($(address own prog) + 8)) $((0x$base + 0x$addend))
