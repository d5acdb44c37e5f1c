# Every section of a duplicate COMDAT group is dropped, so a constructor entry inside the group runs once.
# only: x86_64
cat > group.s <<'EOF'
  .section .text.enrol,"axG",%progbits,enrol,comdat
  .weak enrol
enrol:
  incl enrolments(%rip)
  ret
  .section .init_array,"awG",%init_array,enrol,comdat
  .balign 8
  .quad enrol
  .section .note.GNU-stack,"",%progbits
EOF
cat > main.c <<'EOF'
int enrolments;
int main(void) { assert(enrolments == 1); }
EOF
$CC -c group.s -o first.o
cp first.o second.o
for gc in --no-gc-sections --gc-sections; do
  $CC main.c first.o second.o -Wl,$gc -o prog
  run ./prog
done
