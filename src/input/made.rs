//! Inputs that are not objects, dressed as small objects in memory, so that no later pass needs to know of them.
//!
//! ```text
//! file header | data | symbols | names | section headers
//! ```

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use object::read::elf::FileHeader;
use object::{U16, U32, U64, bytes_of, bytes_of_slice};

use super::object::header;
use crate::arch::Arch;
use crate::diagnostic::{Context, Result};
use crate::elf::{self, Ehdr, LE, Shdr, Sym, SymFields};

const SECTION_NAMES: &[u8] = b"\0.data\0";
const NAMES: u16 = 1;
const DATA: elf::SymbolSection = elf::SymbolSection(3);

/// An object with global symbols and at most one section.
pub struct MadeObject {
    symbols: Vec<Sym>,
    names: Vec<u8>,
}

impl Default for MadeObject {
    fn default() -> Self {
        Self { symbols: vec![Sym::default()], names: SECTION_NAMES.into() }
    }
}

impl MadeObject {
    pub fn add(&mut self, name: &[u8], sym: Sym) {
        self.symbols.push(Sym { st_name: U32::new(LE, self.names.len() as u32), ..sym });
        self.names.extend(name);
        self.names.push(0);
    }

    pub fn finish(self, arch: &Arch, data: Option<&[u8]>) -> &'static [u8] {
        let mut bytes = vec![0; size_of::<Ehdr>()];
        let mut add = |kind, contents: &[u8]| {
            let start = bytes.len();
            bytes.extend(contents);
            bytes.resize(bytes.len().next_multiple_of(elf::WORD as usize), 0);
            section(kind, start, contents.len())
        };
        let data = data.map(|data| Shdr {
            sh_name: U32::new(LE, 1),
            sh_flags: U64::new(LE, elf::SHF_ALLOC | elf::SHF_WRITE),
            ..add(elf::SHT_PROGBITS, data)
        });
        let symbols = Shdr {
            sh_link: U32::new(LE, NAMES.into()),
            sh_info: U32::new(LE, 1),
            ..add(elf::SHT_SYMTAB, bytes_of_slice(&self.symbols))
        };
        let mut sections = vec![section(elf::SHT_NULL, 0, 0), add(elf::SHT_STRTAB, &self.names), symbols];
        sections.extend(data);
        let header = elf::file_header(arch.elf_machine, bytes.len() as u64, sections.len() as u32, NAMES.into());
        bytes[..size_of::<Ehdr>()].copy_from_slice(bytes_of(&header));
        bytes.extend(bytes_of_slice(&sections));
        bytes.leak()
    }
}

/// `-b binary`: the file's bytes as data, between symbols that are named after its path.
pub fn from_binary(arch: &Arch, path: &Path, bytes: &[u8]) -> &'static [u8] {
    let spell = |byte: &u8| if byte.is_ascii_alphanumeric() { *byte } else { b'_' };
    let stem: Vec<u8> = path.as_os_str().as_bytes().iter().map(spell).collect();
    let (mut object, size) = (MadeObject::default(), bytes.len() as u64);
    for (suffix, section, value) in [(&b"_start"[..], DATA, 0), (b"_end", DATA, size), (b"_size", elf::SHN_ABS, size)] {
        let info = elf::SymbolInfo::new(elf::STB_GLOBAL, elf::STT_OBJECT);
        object
            .add(&[b"_binary_", &stem[..], suffix].concat(), elf::sym(0, info, Default::default(), section, value, 0));
    }
    object.finish(arch, Some(bytes))
}

/// `--just-symbols`: the global definitions of a linked file, as absolute addresses.
pub fn from_symbols_of(arch: &Arch, bytes: &'static [u8]) -> Result<&'static [u8]> {
    let header = header(bytes, arch)?;
    let read = || {
        let sections = header.sections(LE, bytes)?;
        let table = match sections.symbols(LE, bytes, elf::SHT_SYMTAB)? {
            stripped if stripped.is_empty() => sections.symbols(LE, bytes, elf::SHT_DYNSYM)?,
            table => table,
        };
        let has_address = |sym: &&Sym| !sym.is_undefined() && !sym.is_common() && sym.st_type() != elf::STT_TLS;
        let mut object = MadeObject::default();
        for sym in table.iter().filter(has_address).filter(|sym| sym.st_bind() != elf::STB_LOCAL) {
            object.add(table.symbol_name(LE, sym)?, Sym { st_shndx: U16::new(LE, elf::SHN_ABS), ..*sym });
        }
        object::Result::Ok(object.finish(arch, None))
    };
    read().context(|| "malformed ELF file")
}

fn section(kind: elf::SectionType, offset: usize, size: usize) -> Shdr {
    Shdr {
        sh_name: Default::default(),
        sh_type: U32::new(LE, kind),
        sh_flags: Default::default(),
        sh_addr: Default::default(),
        sh_offset: U64::new(LE, offset as u64),
        sh_size: U64::new(LE, size as u64),
        sh_link: Default::default(),
        sh_info: Default::default(),
        sh_addralign: U64::new(LE, elf::WORD),
        sh_entsize: Default::default(),
    }
}
