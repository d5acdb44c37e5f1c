//! Where everything goes: output sections, their addresses and file offsets, and the segments that load them.
//!
//! Layout never looks at single input sections. [`Runs`] packs each object's sections into a few stretches, in
//! parallel, and the serial steps here order and place those.

mod addresses;
mod amend;
mod anchors;
mod locator;
mod made;
mod order;
mod runs;
mod segments;

use std::ops::Range;

pub use locator::Locator;
pub use made::{Made, MadeSection};
pub use runs::{Kept, Runs};

use crate::diagnostic::Result;
use crate::elf::{self, ProgramFlags, ProgramType, SectionFlags, SectionType};
use crate::sections::Traits;
use crate::symbols::Program;
use crate::trace;

pub struct Layout {
    /// In the order of the section header table, which has the null section before them.
    pub sections: Vec<OutputSection>,
    pub segments: Vec<Segment>,
    /// The contents of `.shstrtab`.
    pub section_names: Vec<u8>,
    /// The address of the file header.
    pub base: u64,
    pub section_headers_offset: u64,
    pub file_size: u64,
    /// Where the sections that are not loaded start in the file.
    unloaded_offset: u64,
    pub tls: Tls,
    /// By run ID.
    run_places: Vec<Place>,
    made: [Option<Extent>; Made::COUNT],
    /// For each linker-defined symbol.
    linker_places: Vec<Place>,
}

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
    /// The header indices that `sh_link` and `sh_info` hold, or another number for the latter.
    pub link: u32,
    pub info: u32,
    /// The loader makes it read-only after relocating it.
    pub is_relro: bool,
    pub address: u64,
    pub offset: u64,
    pub size: u64,
    pub parts: Vec<Part>,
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

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Content {
    /// Input sections: the index of an object, and of one of its runs.
    Run { file: u32, index: u32 },
    /// A piece of a section that the linker makes.
    Made { made: Made, piece: u32 },
}

#[derive(Debug, Clone)]
pub struct Segment {
    pub kind: ProgramType,
    pub flags: ProgramFlags,
    /// Indices of [`Layout::sections`].
    pub sections: Range<usize>,
    /// It starts with the file header and the program headers.
    pub has_headers: bool,
    pub offset: u64,
    pub address: u64,
    pub load_address: u64,
    pub file_size: u64,
    pub memory_size: u64,
    pub align: u64,
}

/// An address, and the header index of the output section that it belongs to; zero if it is absolute.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Place {
    pub address: u64,
    pub section: u32,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Extent {
    pub start: Place,
    pub offset: u64,
    pub size: u64,
}

/// The addresses that thread-local offsets count from.
#[derive(Debug, Clone, Copy, Default)]
pub struct Tls {
    pub start: u64,
    pub thread_pointer: u64,
    /// What a local-dynamic sequence yields.
    pub module_base: u64,
}

pub fn assign(program: &Program, runs: &Runs, made: &[MadeSection]) -> Result<Layout> {
    let _phase = trace::phase!("Assign addresses");
    let sections = order::output_sections(program, runs, made)?;
    let mut layout = Layout {
        segments: if program.config.is_relocatable() { Vec::new() } else { segments::plan(program, &sections) },
        sections,
        section_names: Vec::new(),
        base: 0,
        section_headers_offset: 0,
        file_size: 0,
        unloaded_offset: 0,
        tls: Tls::default(),
        run_places: vec![Place::default(); runs.count()],
        made: [None; Made::COUNT],
        linker_places: Vec::new(),
    };
    layout.name_sections();
    addresses::assign(program, &mut layout)?;
    layout.note_places(runs);
    layout.link_sections(program, runs, made);
    segments::measure(program, &mut layout);
    layout.linker_places =
        program.symbols.linker_defined.iter().map(|symbol| layout.anchor(program, symbol.anchor)).collect();
    Ok(layout)
}

impl Layout {
    /// `None` if the output has no such section.
    pub fn made(&self, made: Made) -> Option<Extent> {
        self.made[made as usize]
    }

    /// Zero if the output has no such section.
    #[inline]
    pub fn address_of(&self, made: Made) -> u64 {
        self.made(made).map_or(0, |extent| extent.start.address)
    }

    /// Each section with its header index.
    pub fn numbered(&self) -> impl DoubleEndedIterator<Item = (u32, &OutputSection)> {
        self.sections.iter().enumerate().map(|(index, section)| (index as u32 + 1, section))
    }

    pub fn headers_size(&self) -> u64 {
        (size_of::<elf::Ehdr>() + self.segments.len() * size_of::<elf::Phdr>()) as u64
    }

    fn name_sections(&mut self) {
        self.section_names = vec![0];
        for section in &mut self.sections {
            section.name_offset = self.section_names.len() as u32;
            self.section_names.extend(section.name.iter().chain(&[0]));
        }
        let is_names = |part: &&mut Part| matches!(part.content, Content::Made { made: Made::SectionNames, .. });
        if let Some(part) = self.sections.iter_mut().rev().filter_map(|section| section.parts.last_mut()).find(is_names)
        {
            part.size = self.section_names.len() as u64;
        }
    }

    fn note_places(&mut self, runs: &Runs) {
        for (section, index) in self.sections.iter().zip(1..) {
            for part in &section.parts {
                let start = Place { address: section.address.wrapping_add(part.offset), section: index };
                match part.content {
                    Content::Run { file, index } => self.run_places[runs.id(file, index)] = start,
                    Content::Made { made, .. } => {
                        self.made[made as usize]
                            .get_or_insert(Extent { start, offset: section.offset + part.offset, size: 0 })
                            .size += part.size;
                    }
                }
            }
        }
    }

    /// Fills in each header's references to other sections.
    fn link_sections(&mut self, program: &Program, runs: &Runs, made: &[MadeSection]) {
        let index_of = |made: Made| self.made[made as usize].map_or(0, |extent| extent.start.section);
        for made in made.iter().filter(|made| index_of(made.made) != 0) {
            let section = &mut self.sections[index_of(made.made) as usize - 1];
            (section.link, section.info) = (made.link.map_or(0, index_of), made.applies_to.map_or(made.info, index_of));
        }
        for section in self.sections.iter_mut().filter(|section| section.traits.contains(Traits::LINK_ORDER)) {
            let described = section.parts.iter().find_map(|part| runs.described_by(program, part));
            section.link = described.map_or(0, |position| self.run_places[position.run].section);
            section.traits.set(Traits::LINK_ORDER, section.link != 0);
        }
    }
}

impl OutputSection {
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

    pub fn end(&self) -> u64 {
        self.address.wrapping_add(self.size)
    }

    pub fn holds(&self, wanted: Made) -> bool {
        self.parts.last().is_some_and(|part| matches!(part.content, Content::Made { made, .. } if made == wanted))
    }
}
