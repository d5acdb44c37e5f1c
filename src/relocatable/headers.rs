//! Section headers that another link will read. A program has no use for most flags, but that link does.

use crate::elf::{self, SectionFlags, ShdrFields};
use crate::input::Object;
use crate::layout::{OutputSection, Part};
use crate::sections::placement::Slot;
use crate::sections::{Section, Traits};

/// What the headers of some input sections say.
#[derive(Clone, Copy, Default)]
pub struct InputFlags {
    any: u64,
    all: u64,
    /// Zero unless they agree.
    entry_size: u64,
}

impl InputFlags {
    pub fn of(object: &Object, section: &Section) -> Self {
        let header = &object.elf.headers[section.header as usize];
        let is_grouped = section.slot == Slot::ALONE && section.traits.contains(Traits::GROUPED);
        let flags = header.flags().0 & !elf::SHF_GROUP.0 | if is_grouped { elf::SHF_GROUP.0 } else { 0 };
        Self { any: flags, all: flags, entry_size: header.entry_size() }
    }

    pub fn and(self, other: Self) -> Self {
        let entry_size = if self.entry_size == other.entry_size { self.entry_size } else { 0 };
        Self { any: self.any | other.any, all: self.all & other.all, entry_size }
    }

    pub fn pass_on_to(self, section: &mut OutputSection) {
        let unanimous = elf::SHF_GROUP.0 | elf::SHF_EXCLUDE.0 | elf::SHF_AARCH64_PURECODE.0;
        section.other_flags = SectionFlags(self.all & unanimous | self.any & elf::SHF_GNU_RETAIN.0);
        section.traits -= Traits::MERGE | Traits::STRINGS;
        section.entry_size = self.entry_size;
        // Padding must be a whole number of entries, and a script must not have added anything.
        let is_regular =
            self.entry_size.is_power_of_two() || self.entry_size != 0 && self.entry_size.is_multiple_of(section.align);
        if is_regular && (self.any ^ self.all) & elf::SHF_STRINGS.0 == 0 && section.parts.iter().all(Part::is_run) {
            section.traits |= Traits::from_elf(SectionFlags(self.all)) & (Traits::MERGE | Traits::STRINGS);
        }
        if section.name == b".eh_frame" {
            section.align = section.align.max(elf::WORD);
        }
    }
}
