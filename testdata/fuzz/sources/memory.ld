MEMORY { ROM (rx) : ORIGIN = 0x1000, LENGTH = 64K  RAM (!rx) : ORIGIN = ORIGIN(ROM) + LENGTH(ROM), LENGTH = 1M }
REGION_ALIAS("CODE", ROM);
PHDRS { code PT_LOAD FLAGS(5); data PT_LOAD; tls PT_TLS; dynamic PT_DYNAMIC; }
SECTIONS {
  .text : { *(.text*) BYTE(1) } >CODE :code
  .tdata : { *(.tdata .tbss) } >RAM AT>ROM :data :tls
  .dynamic : { *(.dynamic) } >RAM :data :dynamic
  .data : AT(0x8000) { INPUT_SECTION_FLAGS(SHF_WRITE & !SHF_TLS) *(.data*) } >RAM :data
}
