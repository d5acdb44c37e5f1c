//! The rare sections that say something about the link itself.

use bstr::ByteSlice;

use super::ObjectFile;
use crate::args::Config;
use crate::diagnostic::Result;
use crate::elf::{self, Shdr, ShdrFields};
use crate::ensure;

/// How the names of the sections that hold GCC's intermediate code start.
pub const GCC_CODE_PREFIX: &[u8] = b".gnu.lto_";
/// LLVM bitcode beside machine code.
pub const LLVM_CODE: &[u8] = b".llvm.lto";

#[derive(Default)]
pub struct Remarks {
    /// From `#pragma comment(lib, ...)`.
    pub dependent_libraries: Vec<&'static [u8]>,
    pub has_intermediate_code: bool,
}

impl Remarks {
    #[inline]
    pub fn look_at(&mut self, config: &Config, object: &ObjectFile, header: &Shdr) -> Result<()> {
        let is_usual = matches!(header.kind(), elf::SHT_PROGBITS | elf::SHT_RELA | elf::SHT_NOBITS | elf::SHT_GROUP);
        if is_usual && !header.flags().contains(elf::SHF_EXCLUDE) { Ok(()) } else { self.note(config, object, header) }
    }

    fn note(&mut self, config: &Config, object: &ObjectFile, header: &Shdr) -> Result<()> {
        if header.kind() == elf::SHT_LLVM_DEPENDENT_LIBRARIES {
            let names = object.contents(header)?.split(|&byte| byte == 0);
            self.dependent_libraries.extend(names.filter(|name| !name.is_empty()));
        } else if header.flags().contains(elf::SHF_EXCLUDE) {
            if header.kind() != elf::SHT_LLVM_ADDRSIG {
                let name = object.section_name(header);
                self.has_intermediate_code |= name.starts_with(GCC_CODE_PREFIX) || name == LLVM_CODE;
            }
        } else {
            ensure!(
                config.no_warn_mismatch || is_understood(header),
                "unknown section type {:#x} of section {}; --no-warn-mismatch links it as data",
                header.kind().0,
                object.section_name(header).as_bstr()
            );
        }
        Ok(())
    }
}

/// Whether the type is known, or is one that ELF lets a linker copy without knowing.
fn is_understood(header: &Shdr) -> bool {
    match header.kind() {
        elf::SHT_NULL | elf::SHT_SYMTAB | elf::SHT_STRTAB | elf::SHT_SYMTAB_SHNDX | elf::SHT_REL | elf::SHT_CREL => {
            true
        }
        elf::SHT_NOTE | elf::SHT_INIT_ARRAY | elf::SHT_FINI_ARRAY | elf::SHT_PREINIT_ARRAY => true,
        kind if kind.is_os() => !header.flags().contains(elf::SHF_OS_NONCONFORMING),
        kind if kind.is_user() => !header.flags().contains(elf::SHF_ALLOC),
        kind => kind.is_proc(),
    }
}
