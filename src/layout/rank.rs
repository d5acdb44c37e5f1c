//! The order of the output sections when no script gives one.

use super::{Made, OutputSection};
use crate::elf;
use crate::sections::Traits;
use crate::symbols::Program;

/// The order of the output. Sections with the same permissions are neighbours, so that few segments load them all, and
/// large data lies at the edges, so that it does not come between code and small data.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Interpreter,
    /// Notes of one alignment share a segment.
    Note(std::cmp::Reverse<u8>),
    LoaderTable,
    LargeReadOnly,
    ReadOnly,
    UnwindIndex,
    Unwind,
    Code,
    WritableCode,
    Tls {
        is_zeros: bool,
    },
    Relro {
        is_zeros: bool,
    },
    RelroPadding,
    Data {
        is_zeros: bool,
    },
    LateReadOnly,
    LargeData {
        is_zeros: bool,
    },
    LargeCode,
    NotLoaded,
    SymbolTable,
}

pub fn rank(program: &Program, section: &OutputSection) -> Rank {
    let has = |traits| section.traits.contains(traits);
    let is_zeros = !section.has_bytes();
    match section.kind {
        elf::SHT_SYMTAB | elf::SHT_SYMTAB_SHNDX | elf::SHT_STRTAB if !section.is_alloc() => Rank::SymbolTable,
        _ if !section.is_alloc() => Rank::NotLoaded,
        _ if has(Traits::TLS) => Rank::Tls { is_zeros },
        _ if has(Traits::EXECUTE | Traits::WRITE) => Rank::WritableCode,
        _ if has(Traits::EXECUTE | Traits::LARGE) => Rank::LargeCode,
        _ if has(Traits::EXECUTE) => Rank::Code,
        _ if section.holds(Made::RelroPadding) => Rank::RelroPadding,
        _ if section.is_relro => Rank::Relro { is_zeros },
        _ if has(Traits::WRITE | Traits::LARGE) => Rank::LargeData { is_zeros },
        _ if has(Traits::WRITE) => Rank::Data { is_zeros },
        _ if has(Traits::LARGE) && program.config.z.lrodata_after_bss => Rank::LateReadOnly,
        _ if has(Traits::LARGE) => Rank::LargeReadOnly,
        _ if section.name == b".interp" => Rank::Interpreter,
        _ if section.holds(Made::UnwindIndex) => Rank::UnwindIndex,
        _ if section.name == b".eh_frame" => Rank::Unwind,
        elf::SHT_NOTE => Rank::Note(std::cmp::Reverse(section.align.trailing_zeros() as u8)),
        elf::SHT_PROGBITS | elf::SHT_NOBITS => Rank::ReadOnly,
        _ => Rank::LoaderTable,
    }
}
