# Distant regions, a jump inside one section, an absolute address and an ifunc are all reached.
cat >main.c <<'END'
#define IN(name) __attribute__((section(name), noipa))
int rom_entry(void);
static int one(void) { return 1; }
static void *pick(void) { return one; }
int chosen(void) __attribute__((ifunc("pick")));
IN(".rom") int rom(void) { return 10; }
IN(".high") int high(void) { return chosen() + (puts("high") > 0); }
IN(".low") int low(void) { return high() + rom_entry(); }
int main(void) { return low(); }
END
cat >far.ld <<'END'
SECTIONS {
  .both 0x20000000 : { *(.low) . += 0x9000000; *(.high) }
  .rom 0x60000000 : { *(.rom) }
} INSERT AFTER .bss;
rom_entry = 0x60000000;
END
exits 12 works -O2 -fno-pie -no-pie main.c -Wl,-T,far.ld,--gc-sections,--undefined=rom
rm prog
