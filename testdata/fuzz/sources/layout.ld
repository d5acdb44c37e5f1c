ENTRY(main)
SECTIONS {
  . = 0x10000 + SIZEOF_HEADERS;
  .text : ALIGN(16) { KEEP(*(.init)) *(SORT_BY_NAME(.text.*)) *(.text) PROVIDE(code_end = .); } =0x90909090
  .rodata : { *(EXCLUDE_FILE(*helper.o) .rodata*) LONG(SIZEOF(.text)) . = ALIGN(8); QUAD(forward) }
  . = DATA_SEGMENT_ALIGN(CONSTANT(MAXPAGESIZE), CONSTANT(COMMONPAGESIZE));
  .init_array : { KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*))) }
  . = DATA_SEGMENT_RELRO_END(0, .);
  .data : SUBALIGN(8) { *(.data .data.*) FILL(0xff) . += 3; HIDDEN(forward = ABSOLUTE(.)); }
  .bss (NOLOAD) : { *(.bss) *(COMMON) }
  /DISCARD/ : { *(.comment) }
}
size = DEFINED(main) ? MAX(ADDR(.bss) - LOADADDR(.text), 1K) >> 2 : ~0;
ASSERT(size != 0, "empty")
