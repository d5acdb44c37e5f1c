SEARCH_DIR(.) EXTERN(twin)
SECTIONS { OVERLAY 0x40000 : AT(0x50000) { .one { *(.text.twin) } .two { *(.text.other_twin) } } } INSERT AFTER .text;
OVERWRITE_SECTIONS { table : ONLY_IF_RW { *(table) SHORT(ALIGNOF(table) % 3) } }
NOCROSSREFS(.one .two)
VERSION { V { global: main; local: *; }; }
