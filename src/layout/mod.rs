//! Where everything goes: output sections, their addresses and file offsets, and the segments that load them.
//!
//! Layout never looks at single input sections. [`Runs`] packs each object's sections into a few stretches, in
//! parallel, and the serial steps here order and place those. There is one way to do that, with a script or without:
//!
//! ```text
//! slots, sorting     runs and made sections -> ordered lists of parts
//! collect            those lists -> output sections, each with its `header`
//! plan               output sections -> a list of steps, from a script with its `orphans`, or else by `rank`
//! addresses          steps -> addresses, in one `pass` after another over each section and its `body`, with `values`
//!                    for expressions and `regions` for MEMORY
//! segments, phdrs    addresses -> program headers
//! offsets            program headers -> places in the file
//! check              what is wrong with the result
//! ```

mod addresses;
mod amend;
mod anchors;
mod body;
mod check;
mod collect;
mod filler;
mod header;
mod locator;
mod made;
mod names;
mod offsets;
mod orphans;
mod pass;
mod phdrs;
mod plan;
mod rank;
mod regions;
mod runs;
mod section;
mod segments;
mod slots;
mod sorting;
mod symbol_order;
mod values;

pub use amend::Appendix;
use bstr::ByteSlice;
pub use check::check;
pub use filler::Filler;
use hashbrown::HashMap;
pub use locator::{Draft, Locator};
pub use made::{Made, MadeSection};
pub use names::{GROUP_NAME, RELA_PREFIX};
pub use offsets::Container;
pub use runs::{Kept, Runs};
pub use section::{Content, OutputSection, Part};

use crate::args::Magic;
use crate::diagnostic::{Error, Result};
use crate::elf::{self, ProgramFlags, ProgramType};
use crate::input::Object;
use crate::script::ast::Location;
use crate::sections::placement::Slot;
use crate::sections::{Section, Traits};
use crate::symbols::Program;
use crate::{ensure, error, parallel, trace};

/// Under `-r` there can be a million output sections.
pub const SECTIONS_IN_A_TASK: usize = 2048;

#[derive(Clone)]
pub struct Layout {
    /// In the order of the section header table. Their *numbers* count from one.
    pub sections: Vec<OutputSection>,
    pub appendix: Appendix,
    pub segments: Vec<Segment>,
    pub container: Container,
    /// The address of the file header, or of the first section if the header is not loaded.
    pub base: u64,
    pub section_headers_offset: u64,
    pub file_size: u64,
    pub tls: Tls,
    /// The bytes of a script's data commands and fill patterns.
    pub patterns: Vec<Vec<u8>>,
    /// A script's assignments and data commands, in the order in which they took effect.
    pub statements: Vec<Statement>,
    /// For each [`Island`].
    pub islands: Vec<Place>,
    /// Where the sections that are not loaded start in the file.
    loaded_size: u64,
    /// By run ID.
    run_places: Vec<Place>,

    made: [Option<Extent>; Made::COUNT],
    /// For each linker-defined symbol.
    linker_places: Vec<Place>,
    regions: Vec<regions::Memory>,
    /// Errors that wait for [`check`], because laying out again may cure them.
    faults: Vec<Error>,
}

/// Room among the code for something that is only known to be needed once there are addresses.
#[derive(Debug, Clone, Copy)]
pub struct Island {
    /// A part of an executable section.
    pub neighbour: Content,
    pub is_before: bool,
    pub size: u64,
    pub align: u64,
}

/// A command of a script, as it took effect.
#[derive(Clone, Copy)]
pub struct Statement {
    pub location: &'static Location,
    /// The location counter before it.
    pub dot: u64,
    pub value: u64,
    pub size: u64,
    /// An index of [`Layout::sections`]: the section that it is inside, or else the one that it comes before.
    pub section: usize,
    pub is_inside: bool,
}

#[derive(Debug, Clone)]
pub struct Segment {
    pub kind: ProgramType,
    pub flags: ProgramFlags,
    /// Indices of [`Layout::sections`].
    pub sections: Vec<usize>,
    /// It starts at this offset, with the file header or the program headers.
    pub headers_from: Option<u64>,
    /// Some of its sections run at one address, as in an `OVERLAY`. So it holds them as they are loaded.
    pub is_stacked: bool,
    pub offset: u64,
    pub address: u64,
    pub load_address: u64,
    pub file_size: u64,
    pub memory_size: u64,
    pub align: u64,
}

/// An address, and the number of the output section that it belongs to; zero if it is absolute.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, bytemuck::Zeroable)]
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

/// All that there is to lay out.
#[derive(Clone, Copy)]
struct Material<'a> {
    program: &'a Program<'a>,
    kept: &'a Kept<'a>,
    runs: &'a Runs,
    made: &'a [MadeSection],
    islands: &'a [Island],
    /// The parts that did not fit where they belong, and where they go instead.
    spilled: &'a HashMap<Content, Slot>,
}

pub fn assign(program: &Program, kept: &Kept, runs: &Runs, made: &[MadeSection], islands: &[Island]) -> Result<Layout> {
    let _phase = trace::phase!("Assign addresses");
    let base = segments::default_base(program).unwrap_or(0);
    ensure!(base.is_multiple_of(Pages::of(program).max), "the image base {base:#x} is not a multiple of the page size");
    let mut spilled = HashMap::new();
    let (plan, mut layout) = loop {
        let material = &Material { program, kept, runs, made, islands, spilled: &spilled };
        let (plan, sections) = plan::make(material)?;
        let mut layout = Layout::new(material, sections);
        addresses::assign(material, &plan, &mut layout)?;
        match regions::spill(material, &plan, &layout) {
            moves if moves.is_empty() => break (plan, layout),
            moves => spilled.extend(moves),
        }
    };
    layout.faults.extend(check::overflows(program, &plan, &layout));
    layout.drop_unused_sections(program, &plan);
    layout.link_sections(program, runs, made);
    layout.place_loaded(program)?;
    // A partial link has yet to get its relocations and groups.
    if !program.config.is_relocatable() {
        layout.settle(program)?;
    }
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

    /// Each section with its number.
    pub fn numbered(&self) -> impl DoubleEndedIterator<Item = (u32, &OutputSection)> {
        self.sections.iter().enumerate().map(|(index, section)| (index as u32 + 1, section))
    }

    pub fn headers_size(&self) -> u64 {
        headers_size(self.segments.len())
    }

    fn new(material: &Material, sections: Vec<OutputSection>) -> Self {
        let (segments, appendix, patterns, statements, linker_places, faults) = Default::default();
        let regions = &material.program.sections.placement.outline.regions;
        Self {
            sections,
            segments,
            appendix,
            container: Container::of(material.program),
            base: 0,
            section_headers_offset: 0,
            file_size: 0,
            tls: Tls::default(),
            patterns,
            statements,
            islands: vec![Place::default(); material.islands.len()],
            loaded_size: 0,
            run_places: parallel::table(material.runs.count()),
            made: [None; Made::COUNT],
            linker_places,
            regions: vec![regions::Memory::default(); regions.len()],
            faults,
        }
    }

    /// Removes the described sections that nothing went into. Their symbols move to a neighbour.
    fn drop_unused_sections(&mut self, program: &Program, plan: &plan::Plan) {
        let is_used = |(section, spec): (&OutputSection, &plan::Spec)| {
            !section.parts.is_empty() || program.config.is_relocatable() && !spec.commands.is_empty()
        };
        if program.sections.placement.outline.is_empty() {
            return;
        }
        let is_used: Vec<bool> = self.sections.iter().zip(&plan.specs).map(is_used).collect();
        if !is_used.contains(&false) {
            return;
        }
        // By old number: the new one, and how many sections remain before it.
        let (mut numbers, mut before, mut count, mut last_loaded) = (vec![0], Vec::new(), 0, 1);
        for (section, &is_used) in self.sections.iter().zip(&is_used) {
            before.push(count as usize);
            count += u32::from(is_used);
            last_loaded = if is_used && section.takes_memory() { count } else { last_loaded };
            numbers.push(if is_used { count } else { last_loaded });
        }
        before.push(count as usize);
        self.places_mut().for_each(|place| place.section = numbers[place.section as usize]);
        for segment in &mut self.segments {
            segment.sections.retain(|&member| is_used[member]);
            segment.sections.iter_mut().for_each(|member| *member = before[*member]);
        }
        for statement in &mut self.statements {
            statement.is_inside &= is_used.get(statement.section) == Some(&true);
            statement.section = before[statement.section];
        }
        let mut is_used = is_used.into_iter();
        self.sections.retain(|_| is_used.next() == Some(true));
    }

    fn places_mut(&mut self) -> impl Iterator<Item = &mut Place> {
        let made = self.made.iter_mut().flatten().map(|extent| &mut extent.start);
        made.chain(&mut self.run_places).chain(&mut self.linker_places).chain(&mut self.islands)
    }

    /// Fills in each header's references to other sections.
    fn link_sections(&mut self, program: &Program, runs: &Runs, made: &[MadeSection]) {
        let index_of = |made: Made| self.made[made as usize].map_or(0, |extent| extent.start.section);
        for made in made.iter().filter(|made| index_of(made.made) != 0 && (made.link.is_some() || made.info != 0)) {
            let section = &mut self.sections[index_of(made.made) as usize - 1];
            (section.link, section.info) = (made.link.map_or(0, index_of), made.applies_to.map_or(made.info, index_of));
        }
        let sections = self.sections.iter_mut().take_while(|_| runs.has_link_order);
        for section in sections.filter(|section| section.traits.contains(Traits::LINK_ORDER)) {
            let described = section.parts.iter().find_map(|part| runs.described_by(program, part));
            section.link = described.map_or(0, |position| self.run_places[position.run].section);
            section.traits.set(Traits::LINK_ORDER, section.link != 0);
        }
    }
}

impl Material<'_> {
    /// The part's first input section, if it is a run.
    fn input_of(&self, part: &Part) -> Option<(&Object, &Section)> {
        let (file, id) = self.runs.first_section(part)?;
        Some((&self.program.files.objects[file], self.program.sections.objects[file].get(id)))
    }
}

#[derive(Clone, Copy)]
struct Pages {
    max: u64,
    common: u64,
}

impl Pages {
    /// The sizes that segments are aligned to.
    fn of(program: &Program) -> Self {
        if program.config.magic == Magic::Paged { Self::in_memory(program) } else { Self { max: 1, common: 1 } }
    }

    fn in_memory(program: &Program) -> Self {
        let (z, arch) = (&program.config.z, program.files.arch);
        let max = z.max_page_size.unwrap_or(arch.max_page_size);
        Self { max, common: z.common_page_size.unwrap_or(arch.common_page_size).min(max) }
    }
}

/// `strip` cuts a segment back to its sections. If pages are smaller than RELRO was padded for, that would leave a hole
/// which the loader fails to protect, so the padding then needs a section.
pub fn relro_padding(program: &Program) -> Option<MadeSection> {
    let spans_pages = Pages::of(program).common > program.files.arch.common_page_size;
    (spans_pages && !program.config.z.norelro && !is_laid_out_by_hand(program))
        .then(|| MadeSection::new(Made::RelroPadding, vec![1]))
}

fn headers_size(segment_count: usize) -> u64 {
    (size_of::<elf::Ehdr>() + segment_count * size_of::<elf::Phdr>()) as u64
}

/// Whether the user decides about every byte, with `SECTIONS` or by asking for a raw image.
fn is_laid_out_by_hand(program: &Program) -> bool {
    program.sections.placement.outline.replaces_default || Container::of(program) == Container::Binary
}

fn too_large(section: &OutputSection) -> Error {
    error!("section {} is too large: it does not fit in the file or the address space", section.name.as_bstr())
}
