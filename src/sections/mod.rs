//! Input sections: which of them the link can use, what kind each is, and where in the output it belongs.
//!
//! Only those sections get a record. Relocation tables, losing COMDAT groups and stripped debug information get none.

pub mod decode;
mod macro_tables;
pub mod placement;
mod read;
mod registry;
mod rules;

use std::ops::Range;

pub use decode::properties as read_properties;
use placement::{Placement, Slot};
pub use read::LARGEST_SECTION;

use crate::args::Config;
use crate::diagnostic::{Result, gather};
use crate::elf::{self, GnuPropertyType, Rela, RelaFields, SectionFlags, ShdrFields};
use crate::input::{Files, Inputs, Object};
use crate::{ensure, parallel, trace};

/// Each object's IDs start at a multiple of this, which keeps the table from ID to object small.
const ID_GRAIN: usize = 16;

pub struct Sections {
    /// For each of the link's objects.
    pub objects: Vec<ObjectSections>,
    pub placement: Placement,
    /// What the sections of each merge group have in common.
    pub merge_keys: Vec<MergeKey>,
    owners: Vec<u32>,
}

/// An input section, in the whole link. IDs rise in input order, with gaps.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SectionId(pub u32);

impl SectionId {
    pub const NONE: Self = Self(u32::MAX);
    const LIMIT: usize = 1 << 29;

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    #[inline]
    pub fn is_some(self) -> bool {
        self.index() < Self::LIMIT
    }
}

#[derive(Default)]
pub struct ObjectSections {
    /// The ID of `sections[0]`.
    pub first_id: u32,
    pub sections: Vec<Section>,
    pub by_header: Vec<Fate>,
    pub mergeable: Vec<Mergeable>,
    /// The positions in `sections` of each `.eh_frame`, and of the space for each common symbol.
    pub eh_frames: Vec<u32>,
    pub commons: Range<u32>,
    /// Sorted pairs of positions: whatever keeps the first alive keeps the second.
    pub dependents: Vec<(u32, u32)>,
    /// Its GNU properties, in words of four bytes.
    pub properties: Vec<(GnuPropertyType, u32)>,
    /// `.llvm_addrsig`: the symbols whose addresses matter.
    pub significant_addresses: Option<&'static [u8]>,
    pub wants_executable_stack: bool,
    /// It has `.gnu.warning` sections.
    pub has_warnings: bool,
    has_macro_tables: bool,
}

#[derive(Clone, Copy)]
pub struct Section {
    pub contents: Contents,
    pub relocs: &'static [Rela],
    /// Its index in the file; zero for a common symbol's space.
    pub header: u32,
    pub slot: Slot,
    /// Its position in [`ObjectSections::mergeable`] or [`ObjectSections::eh_frames`], as its kind says.
    pub ordinal: u32,
    pub traits: Traits,
    pub align_log2: u8,
    pub kind: Kind,
}

#[derive(Clone, Copy)]
pub enum Contents {
    Bytes(&'static [u8]),
    Zeros(u64),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Copied whole.
    Plain,
    /// Strings or constants, of which the output has one copy each.
    Mergeable,
    EhFrame,
    /// Turned out not to be needed: the space of a common symbol that lost, a description of a discarded section,
    /// or names that only `.gdb_index` reads.
    Unused,
}

bitflags::bitflags! {
    /// The low bits are ELF's own section flags.
    #[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
    pub struct Traits: u16 {
        const WRITE = 0x1;
        const ALLOC = 0x2;
        const EXECUTE = 0x4;
        const MERGE = 0x10;
        const STRINGS = 0x20;
        const LINK_ORDER = 0x80;
        /// Under `-r`: it stays in its group.
        const GROUPED = 0x200;
        const TLS = 0x400;
        /// May lie more than 2 GiB from the code.
        const LARGE = 0x800;
        /// Garbage collection keeps it.
        const ROOT = 0x1000;
        /// `__start_` and `__stop_` symbols can name it.
        const C_NAME = 0x2000;
        const HAS_DEPENDENTS = 0x4000;
        const DEBUG = 0x8000;
    }
}

impl Traits {
    const SAME_AS_ELF: u64 = 0x4b7;

    #[inline]
    pub fn from_elf(flags: SectionFlags) -> Self {
        let mut traits = Self::from_bits_retain((flags.0 & Self::SAME_AS_ELF) as u16);
        traits.set(Self::LARGE, flags.contains(elf::SHF_X86_64_LARGE));
        traits.set(Self::ROOT, flags.contains(elf::SHF_GNU_RETAIN));
        traits
    }

    pub fn to_elf(self) -> SectionFlags {
        let large = if self.contains(Self::LARGE) { elf::SHF_X86_64_LARGE.0 } else { 0 };
        SectionFlags(u64::from(self.bits()) & Self::SAME_AS_ELF | large)
    }
}

/// What became of a section header, with the two facts that its symbols need, so that they need not read the record.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Fate(u32);

impl Fate {
    /// Not part of the output's contents.
    const IGNORED: Self = Self(u32::MAX);
    /// Removed with a losing group, or by a script.
    const DISCARDED: Self = Self(u32::MAX - 1);
    const RESHAPED: u32 = 1 << 30;
    const TLS: u32 = 1 << 29;

    fn kept(id: SectionId, section: &Section) -> Self {
        let reshaped = if section.kind == Kind::Plain { 0 } else { Self::RESHAPED };
        Self(id.0 | reshaped | if section.traits.contains(Traits::TLS) { Self::TLS } else { 0 })
    }

    #[inline]
    pub fn id(self) -> Option<SectionId> {
        (self.0 >> 31 == 0).then_some(SectionId(self.0 & (Self::TLS - 1)))
    }

    /// For a kept section: whether its offsets change on the way to the output.
    #[inline]
    pub fn is_reshaped(self) -> bool {
        self.0 & Self::RESHAPED != 0
    }

    /// For a kept section.
    #[inline]
    pub fn is_tls(self) -> bool {
        self.0 & Self::TLS != 0
    }
}

#[derive(Clone, Copy)]
pub struct Mergeable {
    pub position: u32,
    /// An index of [`Sections::merge_keys`].
    pub group: u32,
    pub size: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct MergeKey {
    pub slot: Slot,
    pub entry_size: u32,
    pub align_log2: u8,
    pub is_strings: bool,
}

pub fn read(config: &Config, inputs: &Inputs, files: &Files) -> Result<Sections> {
    let _phase = trace::phase!("Read sections");
    let (mut first_ids, mut owners) = (Vec::with_capacity(files.objects.len()), Vec::new());
    for (index, object) in files.objects.iter().enumerate() {
        first_ids.push((owners.len() * ID_GRAIN) as u32);
        owners.resize(owners.len() + object.section_room.div_ceil(ID_GRAIN), index as u32);
        ensure!(owners.len() * ID_GRAIN <= SectionId::LIMIT, "more than {} input sections", SectionId::LIMIT);
    }
    let (placement, merge_keys) = (Placement::new(config, &inputs.script, files), registry::Registry::default());
    let objects = parallel::map_with(
        "Classify sections",
        &files.tasks,
        |index| files.objects[index].file.detail(),
        || read::Reader::new(config, files, &placement, &merge_keys),
        |reader, index| reader.read(index, first_ids[index]).map_err(|error| error.within(files.objects[index].file)),
    );
    let mut objects = gather(objects)?;
    macro_tables::redirect_losers(files, &mut objects);
    Ok(Sections { objects, placement, merge_keys: merge_keys.keys(), owners })
}

impl Sections {
    /// The length of a table with a row for each ID.
    pub fn id_limit(&self) -> usize {
        self.owners.len() * ID_GRAIN
    }

    /// The index of the section's object.
    #[inline]
    pub fn owner(&self, id: SectionId) -> usize {
        self.owners[id.index() / ID_GRAIN] as usize
    }

    #[inline]
    pub fn get(&self, id: SectionId) -> &Section {
        self.objects[self.owner(id)].get(id)
    }
}

impl ObjectSections {
    #[inline]
    pub fn id(&self, position: u32) -> SectionId {
        SectionId(self.first_id + position)
    }

    /// The position of `id`, if it is one of this object's.
    #[inline]
    pub fn position(&self, id: SectionId) -> Option<u32> {
        Some(id.0.wrapping_sub(self.first_id)).filter(|&position| (position as usize) < self.sections.len())
    }

    #[inline]
    pub fn get(&self, id: SectionId) -> &Section {
        &self.sections[(id.0 - self.first_id) as usize]
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (SectionId, &Section)> {
        (self.first_id..).map(SectionId).zip(&self.sections)
    }

    /// The sections that live for as long as `id` does.
    #[inline]
    pub fn dependents_of(&self, id: SectionId) -> impl Iterator<Item = SectionId> {
        let position = id.0 - self.first_id;
        let pairs = if self.get(id).traits.contains(Traits::HAS_DEPENDENTS) { &self.dependents[..] } else { &[] };
        let pairs = &pairs[pairs.partition_point(|pair| pair.0 < position)..];
        pairs.iter().take_while(move |pair| pair.0 == position).map(|pair| self.id(pair.1))
    }

    /// The section that `section` must follow, under `SHF_LINK_ORDER`.
    pub fn linked_to(&self, object: &Object, section: &Section) -> Option<SectionId> {
        let header = Some(&object.elf.headers[section.header as usize])
            .filter(|_| section.traits.contains(Traits::LINK_ORDER))?;
        self.by_header.get(header.link() as usize)?.id()
    }
}

impl Section {
    /// Empty for a section of zeros.
    #[inline]
    pub fn bytes(&self) -> &'static [u8] {
        match self.contents {
            Contents::Bytes(bytes) => bytes,
            Contents::Zeros(_) => &[],
        }
    }

    #[inline]
    pub fn size(&self) -> u64 {
        match self.contents {
            Contents::Bytes(bytes) => bytes.len() as u64,
            Contents::Zeros(size) => size,
        }
    }

    #[inline]
    pub fn is_alloc(&self) -> bool {
        self.traits.contains(Traits::ALLOC)
    }

    /// By offset. They nearly always are in the file.
    pub fn sorted_relocs(&self) -> &'static [Rela] {
        if self.relocs.is_sorted_by_key(Rela::offset) {
            return self.relocs;
        }
        let sorted = self.relocs.to_vec().leak();
        sorted.sort_by_key(Rela::offset);
        sorted
    }

    pub fn name(&self, object: &Object) -> &'static [u8] {
        match self.header {
            0 if self.traits.contains(Traits::TLS) => b".tcommon",
            0 if self.traits.contains(Traits::LARGE) => b"LARGE_COMMON",
            0 => b"COMMON",
            header => decode::plain_name(object.elf.section_name(&object.elf.headers[header as usize])),
        }
    }
}
