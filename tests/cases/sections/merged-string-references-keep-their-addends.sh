# A label plus addend is measured from that label's string, while a section plus offset picks the string at that offset.
# only: x86_64
cat > strings.s <<'EOF'
  .section .rodata.str1.1,"aMS",%progbits,1
  .string "shared"
.Lnorth: .string "north"
  .globl named, refs, north_by_pc
named: .string "southwest"
  .data
refs: .quad .rodata.str1.1+7, .rodata.str1.1+18, named+5, named-1
  .text
north_by_pc: lea .Lnorth(%rip), %rax
  ret
  .section .note.GNU-stack,"",%progbits
EOF
cat > main.c <<'EOF'
extern const char named[], *refs[], *north_by_pc(void);
const char *duplicates[] = {"southwest", "filler", "shared", "north"};
int main(void) {
  assert(!strcmp(refs[0], "north") && !strcmp(north_by_pc(), "north"));
  assert(!strcmp(refs[1], "west") && !strcmp(refs[2], "west"));
  assert(!strcmp(named, "southwest") && refs[3] + 1 == named);
}
EOF
for level in 1 2; do
  $CC -O1 main.c strings.s -Wl,-O$level -o prog
  run ./prog
done
