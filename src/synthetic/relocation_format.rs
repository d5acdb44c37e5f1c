//! A dynamic relocation's record: with its addend, or under `-z rel` without, when the place holds the addend.

use crate::elf::{self, DynamicTag, RELA_SIZE, Rela, WORD};
use crate::layout::{Made, MadeSection};
use crate::symbols::Program;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Rela,
    Rel,
}

impl Format {
    /// A static C library applies its own relocations, and knows only one format.
    pub fn of(program: &Program) -> Self {
        if program.config.z.rel && program.mode.is_dynamic { Self::Rel } else { Self::Rela }
    }

    pub fn size(self) -> u64 {
        if self == Self::Rel { 2 * WORD } else { RELA_SIZE }
    }

    /// For the table's address, its size, a record's size, and the count of those that only add the load address.
    pub fn tags(self) -> [DynamicTag; 4] {
        match self {
            Self::Rela => [elf::DT_RELA, elf::DT_RELASZ, elf::DT_RELAENT, elf::DT_RELACOUNT],
            Self::Rel => [elf::DT_REL, elf::DT_RELSZ, elf::DT_RELENT, elf::DT_RELCOUNT],
        }
    }

    /// A table with this many records in each piece.
    pub fn section(self, made: Made, counts: impl Iterator<Item = usize>) -> MadeSection {
        let section = MadeSection::new(made, counts.map(|count| count as u64 * self.size()).collect());
        let name = if made == Made::PltRelocations { b".rel.plt" } else { b".rel.dyn" };
        match self {
            Self::Rela => section,
            Self::Rel => MadeSection { name, kind: elf::SHT_REL, entry_size: self.size(), ..section },
        }
    }

    /// Appends records to `out`.
    #[inline]
    pub fn writer(self, out: &mut [u8]) -> impl FnMut(Rela) {
        let mut places = out.chunks_exact_mut(self.size() as usize);
        move |rela| match (self, places.next()) {
            (Self::Rela, Some(place)) => place.copy_from_slice(object::bytes_of(&rela)),
            (Self::Rel, Some(place)) => place.copy_from_slice(&object::bytes_of(&rela)[..2 * WORD as usize]),
            (_, None) => {}
        }
    }
}
