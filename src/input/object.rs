//! A relocatable object: a table of sections, and a table of symbols with the local ones first.
//!
//! Nothing is copied out of the file, and nothing in it is trusted: each accessor checks what it reads.

use bstr::ByteSlice;
use object::read::elf::FileHeader;
use object::{Pod, U32};

use super::{Group, InputFile, Role, SymbolId};
use crate::arch::Arch;
use crate::diagnostic::{Context, Error, Result};
use crate::elf::{self, Ehdr, LE, Shdr, ShdrFields, Sym, SymFields};
use crate::{ensure, error};

/// An object, with its global names interned.
pub struct Object {
    pub file: InputFile,
    pub elf: ObjectFile,
    /// For each global symbol.
    pub ids: Vec<SymbolId>,
    pub roles: Vec<Role>,
    /// The globals with an `@` in their names.
    pub versioned: Vec<Versioned>,
    /// The indices of its common symbols.
    pub commons: Vec<u32>,
    pub groups: Vec<Group>,
    /// At least as many as the sections that it can add to the output.
    pub section_room: usize,
}

/// `name@version`, or `name@@version` for the version that plain references get.
#[derive(Clone, Copy)]
pub struct Versioned {
    pub index: u32,
    pub name: &'static [u8],
    pub version: &'static [u8],
    pub is_default: bool,
}

impl Object {
    /// The ID of the symbol at `index`, if it is global.
    #[inline]
    pub fn id(&self, index: usize) -> Option<SymbolId> {
        self.ids.get(index.wrapping_sub(self.elf.first_global)).copied()
    }

    /// Whether GCC wrote only its intermediate code, with a common symbol to say so.
    pub fn is_slim(&self) -> bool {
        self.commons.iter().any(|&index| self.elf.is_slim_mark(index as usize))
    }

    /// Leaves a reference in the place of each of these definitions, which moves to the end of the table.
    pub(super) fn detach_definitions(&mut self, indices: &[usize]) {
        let (mut symbols, mut wide_indices) = (self.elf.symbols.to_vec(), self.elf.wide_indices.to_vec());
        for &index in indices {
            let (sym, global) = (symbols[index], index - self.elf.first_global);
            let info = elf::SymbolInfo::new(elf::STB_GLOBAL, sym.st_type());
            symbols[index] = elf::sym(sym.name_offset(), info, Default::default(), elf::SHN_UNDEF, 0, 0);
            symbols.push(sym);
            wide_indices.extend(wide_indices.get(index).copied());
            self.ids.push(self.ids[global]);
            self.roles.push(Role::Definition);
            self.roles[global] = Role::Reference;
        }
        (self.elf.symbols, self.elf.wide_indices) = (symbols.leak(), wide_indices.leak());
    }

    /// Each global's index, record and ID.
    #[inline]
    pub fn globals(&self) -> impl Iterator<Item = (usize, &'static Sym, SymbolId)> {
        let first = self.elf.first_global;
        self.elf.symbols[first..].iter().zip(&self.ids).enumerate().map(move |(at, (sym, &id))| (first + at, sym, id))
    }
}

#[derive(Clone, Copy)]
pub struct ObjectFile {
    pub bytes: &'static [u8],
    pub headers: &'static [Shdr],
    pub section_names: &'static [u8],
    pub symbols: &'static [Sym],
    /// At most `symbols.len()`.
    pub first_global: usize,
    pub symbol_names: &'static [u8],
    pub uses_gnu_abi: bool,
    /// Section numbers that do not fit in a symbol's 16 bits.
    wide_indices: &'static [U32<LE>],
}

/// Checks that `bytes` is an ELF file for `arch`.
pub fn header(bytes: &'static [u8], arch: &Arch) -> Result<&'static Ehdr> {
    let is_elf64 = bytes.get(4..6).is_none_or(|kind| kind == [elf::ELFCLASS64.0, elf::ELFDATA2LSB.0]);
    ensure!(is_elf64, "incompatible with {}: it is not a 64-bit little-endian file", arch.name);
    let header = Ehdr::parse(bytes).context(|| "malformed ELF file")?;
    let machine = header.e_machine.get(LE);
    ensure!(machine == arch.elf_machine, "incompatible with {}: it is for {machine:?}", arch.name);
    Ok(header)
}

#[cold]
pub fn malformed(what: impl std::fmt::Display) -> Error {
    error!("malformed ELF file: {what}")
}

impl ObjectFile {
    pub fn parse(bytes: &'static [u8], arch: &Arch) -> Result<Self> {
        let header = header(bytes, arch)?;
        ensure!(header.e_type.get(LE) == elf::ET_REL, "not a relocatable object or shared library");
        let headers = header.section_headers(LE, bytes).context(|| "malformed ELF file")?;
        let (section_names, symbols, symbol_names, wide_indices) = Default::default();
        let uses_gnu_abi = header.e_ident.os_abi == elf::ELFOSABI_GNU;
        let mut file =
            Self { bytes, headers, section_names, symbols, first_global: 0, symbol_names, uses_gnu_abi, wide_indices };
        if headers.is_empty() {
            return Ok(file);
        }
        file.section_names = file.strings(header.shstrndx(LE, bytes).context(|| "malformed ELF file")?)?;

        // Assemblers put the symbol table last, or nearly.
        let last_of = |kind| headers.iter().rev().find(|header| header.kind() == kind);
        if let Some(table) = last_of(elf::SHT_SYMTAB) {
            file.symbols = file.records(table)?;
            file.symbol_names = file.strings(table.link())?;
            file.first_global = table.info() as usize;
            if file.first_global > file.symbols.len() || file.first_global == 0 && !file.symbols.is_empty() {
                return Err(malformed("the symbol table's count of local symbols is wrong"));
            }
        }
        if headers.len() >= elf::SHN_LORESERVE.into()
            && let Some(table) = last_of(elf::SHT_SYMTAB_SHNDX)
        {
            file.wide_indices = file.records(table)?;
        }
        Ok(file)
    }

    fn strings(&self, index: u32) -> Result<&'static [u8]> {
        let header = self.headers.get(index as usize).filter(|header| header.kind() == elf::SHT_STRTAB);
        let strings = self.contents(header.ok_or_else(|| malformed("a string table is missing"))?)?;
        if strings.last().is_some_and(|&last| last != 0) || u32::try_from(strings.len()).is_err() {
            return Err(malformed("a string table is not terminated, or is larger than 4 GiB"));
        }
        Ok(strings)
    }

    #[inline]
    pub fn contents(&self, header: &Shdr) -> Result<&'static [u8]> {
        let rest = self.bytes.get(header.sh_offset.get(LE) as usize..);
        rest.and_then(|rest| rest.get(..header.size() as usize))
            .ok_or_else(|| self.bad_section(header, "lies outside the file"))
    }

    #[inline]
    pub fn records<T: Pod>(&self, header: &Shdr) -> Result<&'static [T]> {
        object::slice_from_all_bytes(self.contents(header)?)
            .map_err(|()| self.bad_section(header, "ends inside a record"))
    }

    #[cold]
    pub fn bad_section(&self, header: &Shdr, fault: impl std::fmt::Display) -> Error {
        malformed(format_args!("section {} {fault}", self.section_name(header).as_bstr()))
    }

    /// Empty if the name lies outside its table.
    pub fn section_name(&self, header: &Shdr) -> &'static [u8] {
        elf::string_at(self.section_names, header.sh_name.get(LE)).unwrap_or_default()
    }

    /// A section symbol goes by its section's name. Empty if the name lies outside its table.
    pub fn symbol_name(&self, index: usize) -> &'static [u8] {
        let Some(sym) = self.symbols.get(index) else { return &[] };
        if sym.st_type() == elf::STT_SECTION {
            let header = self.section_index(index, sym).and_then(|section| self.headers.get(section));
            return header.map_or(&[], |header| self.section_name(header));
        }
        elf::string_at(self.symbol_names, sym.name_offset()).unwrap_or_default()
    }

    pub fn is_slim_mark(&self, index: usize) -> bool {
        self.symbols[index].is_common() && self.symbol_name(index) == b"__gnu_lto_slim"
    }

    /// The index of the section that holds `sym`, the symbol at `index`. It may be out of range.
    #[inline]
    pub fn section_index(&self, index: usize, sym: &Sym) -> Option<usize> {
        match sym.shndx() {
            elf::SHN_UNDEF => None,
            elf::SymbolSection(narrow) if narrow < elf::SHN_LORESERVE => Some(narrow.into()),
            elf::SHN_XINDEX => Some(self.wide_indices.get(index).map_or(usize::MAX, |wide| wide.get(LE) as usize)),
            _ => None,
        }
    }
}
