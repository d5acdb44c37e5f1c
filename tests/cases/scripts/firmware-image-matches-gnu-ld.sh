# A typical MEMORY script gives the same bytes at the same addresses as GNU ld.
object firmware.c 'extern char _sidata[], _sdata[], _estack[]; int counter = 5, zero[10]; const char banner[] = "boot";
void reset(void) { zero[1] = counter; } void unused(void) {}
__attribute__((section(".vectors"))) void *const vectors[] = {_estack, reset, _sidata, _sdata, (void *)banner};' \
  -fno-pie -fcommon -ffunction-sections -fdata-sections -fno-asynchronous-unwind-tables -fno-unwind-tables
cat >board.ld <<'EOF'
MEMORY {
  FLASH (rx) : ORIGIN = 0x08000000, LENGTH = 64K
  RAM (!rx)  : org = 0x20000000, len = 0x2000
}
REGION_ALIAS("CODE", FLASH);
ENTRY(reset)
_estack = ORIGIN(RAM) + LENGTH(RAM);
SECTIONS {
  .vectors : { KEEP(*(.vectors)) } >FLASH
  .text : { . = ALIGN(16); *(.text*) } >CODE =0
  .rodata : { *(.rodata*) . = ALIGN(8); } >FLASH
  _sidata = LOADADDR(.data);
  .data : { _sdata = .; *(.data*) . = ALIGN(8); _edata = .; } >RAM AT>FLASH
  .bss (NOLOAD) : { _sbss = .; *(.bss*) *(COMMON) _ebss = .; } >RAM
  .heap (NOLOAD) : { . = ALIGN(8); heap = .; . += 0x200; } >RAM
  .trailer : { LONG(0xfeedface) } >FLASH
}
EOF
"$LD" -T board.ld --gc-sections firmware.o -o ours
$TRIPLE-ld.bfd -T board.ld --gc-sections firmware.o -o theirs
for out in ours theirs; do
  objcopy -O binary $out $out.bin
  nm -g $out | cut -d' ' -f1,3 >$out.symbols
done
cmp ours.bin theirs.bin
diff ours.symbols theirs.symbols
