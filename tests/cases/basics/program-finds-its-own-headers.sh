# The program headers are mapped where the kernel says, which libc and unwinders rely on.
cat >main.c <<'EOF'
#include <link.h>
#include <sys/auxv.h>
extern const Elf64_Ehdr __ehdr_start;
int main(void);
static int holds_main(struct dl_phdr_info *info, size_t size, void *unused) {
  for (const Elf64_Phdr *p = info->dlpi_phdr; p < info->dlpi_phdr + info->dlpi_phnum; p++)
    if (p->p_type == PT_LOAD && AT(main) - info->dlpi_addr - p->p_vaddr < p->p_filesz) return p->p_flags;
  return -1;
}
int main(void) {
  assert(!memcmp(__ehdr_start.e_ident, ELFMAG, 4));
  assert(getauxval(AT_PHDR) == AT(__ehdr_start) + __ehdr_start.e_phoff);
  assert(dl_iterate_phdr(holds_main, 0) == (PF_R | PF_X));
}
EOF
works_in_every_kind main.c
