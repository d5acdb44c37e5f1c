# A short script places code and data, and names the entry point.
start_object
object main.c 'int data = 40, zero; const int two = 2; int main(void) { return data + zero++ + *(volatile int *)&two; }' -fno-pie
cat >prog.ld <<'EOF'
ENTRY(_start)
SECTIONS {
  . = 0x1000000;
  .text : { *(.text .text.*) }
  .rodata : { *(.rodata*) }
  . = ALIGN(0x10000);
  .data : { *(.data) }
  .bss : { *(.bss) *(COMMON) }
}
EOF
exits 42 works_without_libc -T prog.ld main.o
same "$((0x1000000)) $((0x1010000))" "$(section_address .text prog) $(section_address .data prog)"
