MEMORY { small : ORIGIN = DEFINED(base) ? base : 0x1000, LENGTH = 16  large : ORIGIN = 0x10000, LENGTH = 1M }
PHDRS { first PT_LOAD; rest PT_LOAD; }
SECTIONS {
  CLASS(code) { *(.text .text.*) }
  .fast : { CLASS(code) } >small :first
  .slow : { KEEP(CLASS(code)) . = MAX(., 0x40); . = . - (. & 7) + 8; } >large :rest
  OVERLAY 0x200000 : AT(0x80000) { .one { *(.rodata*) } .two { *(.data*) } } :rest
}
