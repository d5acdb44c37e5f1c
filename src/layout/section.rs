//! An output section: a header, and a list of parts.

use super::{Filler, Made};
use crate::elf::{self, SectionFlags, SectionType};
use crate::sections::Traits;

#[derive(Clone)]
pub struct OutputSection {
    pub name: &'static [u8],
    /// In `.shstrtab`.
    pub name_offset: u32,
    pub kind: SectionType,
    pub traits: Traits,
    /// Those that are not traits.
    pub other_flags: SectionFlags,
    pub align: u64,
    pub entry_size: u64,
    /// The numbers of the sections that `sh_link` and `sh_info` name, or another number for the latter.
    pub link: u32,
    pub info: u32,
    /// The loader makes it read-only after relocating it.
    pub is_relro: bool,
    pub is_execute_only: bool,
    /// It shares its addresses with the other sections of an `OVERLAY`.
    pub is_overlaid: bool,
    /// It has a `.rela` section in the appendix.
    pub has_relocations: bool,
    /// No script mentions it.
    pub is_orphan: bool,
    /// Where the program uses it, and where it is put for the program to find.
    pub address: u64,
    pub load_address: u64,
    pub offset: u64,
    pub size: u64,
    pub parts: Vec<Part>,
    pub filler: Filler,
    /// A bit for each [`Made`] among the parts.
    pub made: u64,
}

/// A stretch of an output section that is placed and written as one.
#[derive(Clone, Copy)]
pub struct Part {
    pub content: Content,
    /// From the start of the output section.
    pub offset: u64,
    pub size: u64,
    pub align_log2: u8,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Content {
    /// Input sections: the index of an object, and of one of its runs.
    Run { file: u32, index: u32 },
    /// A piece of a section that the linker makes.
    Made { made: Made, piece: u32 },
    /// The [`Island`](super::Island) with this index.
    Island(u32),
    /// One of [`Layout::patterns`](super::Layout::patterns), repeated as often as it takes.
    Pattern(u32),
    /// The section's filler.
    Padding,
}

const _: () = assert!(Made::COUNT <= u64::BITS as usize);

impl OutputSection {
    pub fn new(name: &'static [u8]) -> Self {
        Self {
            name,
            name_offset: 0,
            kind: elf::SHT_PROGBITS,
            traits: Traits::empty(),
            other_flags: SectionFlags(0),
            align: 1,
            entry_size: 0,
            link: 0,
            info: 0,
            is_relro: false,
            is_execute_only: false,
            is_overlaid: false,
            has_relocations: false,
            is_orphan: false,
            address: 0,
            load_address: 0,
            offset: 0,
            size: 0,
            parts: Vec::new(),
            filler: Filler::ZEROS,
            made: 0,
        }
    }

    pub fn is_alloc(&self) -> bool {
        self.traits.contains(Traits::ALLOC)
    }

    pub fn has_bytes(&self) -> bool {
        self.kind != elf::SHT_NOBITS
    }

    /// `.tbss` has addresses only as a template: the sections after it reuse them.
    pub fn is_tls_zeros(&self) -> bool {
        !self.has_bytes() && self.traits.contains(Traits::TLS)
    }

    /// A section that does not can join any segment.
    pub fn takes_memory(&self) -> bool {
        self.is_alloc() && self.size != 0 && !self.is_tls_zeros()
    }

    pub fn end(&self) -> u64 {
        self.address.wrapping_add(self.size)
    }

    pub fn load_end(&self) -> u64 {
        self.load_address.wrapping_add(self.size)
    }

    /// All sections of a segment have the same.
    pub fn load_distance(&self) -> u64 {
        self.load_address.wrapping_sub(self.address)
    }

    pub fn holds(&self, wanted: Made) -> bool {
        self.made & 1 << wanted as u32 != 0
    }
}

impl Part {
    pub(super) fn unaligned(content: Content, offset: u64, size: u64) -> Self {
        Self { content, offset, size, align_log2: 0 }
    }
}
