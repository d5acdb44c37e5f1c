//! Reading what the link itself passes over: local symbols, unloaded members, and a library's own symbol table.
//!
//! Damage only hides what lies behind it, since these tables merely add to a message.

use object::read::elf::{FileHeader, SectionTable};

use crate::elf::{self, Ehdr, LE, Sym, SymFields};
use crate::input::InputFile;

pub fn sections(file: &InputFile) -> SectionTable<'static, Ehdr> {
    Ehdr::parse(file.bytes).and_then(|header| header.sections(LE, file.bytes)).unwrap_or_default()
}

/// The named things that the table of this type defines.
pub fn definitions(file: &InputFile, table: elf::SectionType) -> impl Iterator<Item = (&'static [u8], &'static Sym)> {
    let table = sections(file).symbols(LE, file.bytes, table).unwrap_or_default();
    let is_definition = |sym: &&Sym| !sym.is_undefined() && !matches!(sym.st_type(), elf::STT_FILE | elf::STT_SECTION);
    table.symbols().iter().filter(is_definition).filter_map(move |sym| Some((table.symbol_name(LE, sym).ok()?, sym)))
}

/// `name` without `@version`.
pub fn unversioned(name: &[u8]) -> &[u8] {
    &name[..memchr::memchr(b'@', name).unwrap_or(name.len())]
}
