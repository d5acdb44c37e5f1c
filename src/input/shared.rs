//! A shared library: the link reads only its name, what it needs, and its dynamic symbols with their versions.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use object::SymbolIndex;
use object::read::elf::{Dyn, FileHeader, SectionTable, VersionTable};

use super::object::{header, malformed};
use super::{FileKind, InputFile, Role, SymbolId};
use crate::arch::Arch;
use crate::diagnostic::{Context, Result};
use crate::elf::{self, Ehdr, LE, Phdr, ShdrFields, Sym, SymFields};
use crate::sys::mapping::{self, Contents};

pub struct Library {
    pub file: InputFile,
    /// What `DT_NEEDED` calls it.
    pub soname: &'static [u8],
    pub needed: Vec<&'static [u8]>,
    /// Its references, and the definitions that something may bind to.
    pub symbols: Vec<LibrarySymbol>,
    /// For each of `symbols`.
    pub ids: Vec<SymbolId>,
    pub roles: Vec<Role>,
    /// Definitions that only a reference to their version can reach.
    pub(super) old_versions: Vec<LibrarySymbol>,
    names: &'static [u8],
    versions: VersionTable<'static, Ehdr>,
    sections: SectionTable<'static, Ehdr>,
    segments: &'static [Phdr],
}

#[derive(Clone, Copy)]
pub struct LibrarySymbol {
    pub sym: &'static Sym,
    pub version: elf::VersionIndex,
}

impl Library {
    /// Leaves `ids` empty.
    pub(super) fn parse(file: InputFile, arch: &Arch) -> Result<Self> {
        let library = Self::read(file, header(file.bytes, arch)?).context(|| "malformed ELF file")?;
        for symbol in library.symbols.iter().chain(&library.old_versions) {
            let has_bad_version = !symbol.sym.is_undefined() && library.versions.version(symbol.version).is_err();
            if symbol.sym.name_offset() as usize >= library.names.len() || has_bad_version {
                return Err(malformed("a dynamic symbol has an invalid name or version"));
            }
        }
        Ok(library)
    }

    fn read(file: InputFile, header: &'static Ehdr) -> object::Result<Self> {
        use object::read::elf::SectionHeader;

        let bytes = file.bytes;
        let sections = header.sections(LE, bytes)?;
        let table = sections.symbols(LE, bytes, elf::SHT_DYNSYM)?;
        let own_name = file.path.file_name().filter(|_| file.was_searched).unwrap_or(file.path.as_os_str());
        let mut library = Self {
            file,
            soname: own_name.as_bytes(),
            needed: Vec::new(),
            symbols: Vec::with_capacity(table.len()),
            ids: Vec::new(),
            roles: Vec::with_capacity(table.len()),
            old_versions: Vec::new(),
            names: if table.is_empty() { &[] } else { sections.section(table.string_section())?.data(LE, bytes)? },
            versions: sections.versions(LE, bytes)?.unwrap_or_default(),
            sections,
            segments: header.program_headers(LE, bytes)?,
        };
        if let Some((entries, strings)) = sections.dynamic(LE, bytes)? {
            let strings = sections.strings(LE, bytes, strings)?;
            for entry in entries.iter().take_while(|entry| entry.d_tag.get(LE) != elf::DT_NULL) {
                match entry.d_tag.get(LE) {
                    elf::DT_SONAME => library.soname = entry.string(LE, strings)?,
                    elf::DT_NEEDED => library.needed.push(entry.string(LE, strings)?),
                    _ => {}
                }
            }
        }
        for (index, sym) in table.symbols().iter().enumerate().filter(|(_, sym)| sym.st_bind() != elf::STB_LOCAL) {
            let version = library.versions.version_index(LE, SymbolIndex(index));
            let symbol = LibrarySymbol { sym, version: version.index() };
            let role = match sym.is_undefined() {
                // A reference to a version is meant for the library that defines it.
                true if sym.is_weak() || !symbol.version.is_special() => Role::WeakReference,
                true => Role::Reference,
                false if version.is_local() => continue,
                false if version.is_hidden() => {
                    library.old_versions.push(symbol);
                    continue;
                }
                false => Role::SharedDefinition,
            };
            library.symbols.push(symbol);
            library.roles.push(role);
        }
        Ok(library)
    }

    /// Opens a library that takes no part in the link, if one of `folders` has it.
    pub fn find(folders: &[PathBuf], name: &[u8], arch: &Arch) -> Option<Self> {
        folders.iter().find_map(|folder| Self::open(&folder.join(OsStr::from_bytes(name)), arch))
    }

    pub(super) fn open(path: &Path, arch: &Arch) -> Option<Self> {
        let Contents { path, bytes, .. } = mapping::open(path).ok()?;
        let (kind, state) = (FileKind::Shared, Default::default());
        Self::parse(InputFile { kind, was_searched: true, ..InputFile::new(0, path, bytes, state) }, arch).ok()
    }

    /// The names that it defines, in any version.
    pub fn defined_names(&self) -> impl Iterator<Item = &'static [u8]> {
        let definitions = self.symbols.iter().chain(&self.old_versions).filter(|symbol| !symbol.sym.is_undefined());
        definitions.map(|symbol| self.name(symbol))
    }

    #[inline]
    pub fn name(&self, symbol: &LibrarySymbol) -> &'static [u8] {
        elf::string_at(self.names, symbol.sym.name_offset()).unwrap_or_default()
    }

    pub fn version_name(&self, symbol: &LibrarySymbol) -> Option<&'static [u8]> {
        Some(self.versions.version(symbol.version).ok()??.name())
    }

    /// The alignment that a copy of the variable needs: its section's, unless its address shows that less will do.
    pub fn alignment(&self, sym: &Sym) -> u64 {
        let section = self.sections.section(object::SectionIndex(sym.shndx().0.into()));
        1 << (section.map_or(1, |section| section.align().max(1)) | sym.value() | 1 << 30).trailing_zeros()
    }

    /// Whether the variable is read-only once the library is loaded.
    pub fn is_read_only(&self, sym: &Sym) -> bool {
        self.segments.iter().any(|segment| {
            matches!(segment.p_type.get(LE), elf::PT_LOAD | elf::PT_GNU_RELRO)
                && !segment.p_flags.get(LE).contains(elf::PF_W)
                && sym.value().wrapping_sub(segment.p_vaddr.get(LE)) < segment.p_memsz.get(LE)
        })
    }
}
