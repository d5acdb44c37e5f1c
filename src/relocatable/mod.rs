//! Passing relocations on: to the next link under `-r`, and to tools that rewrite a program under `--emit-relocs`.
//!
//! Both kinds of output are laid out like any other. Each output section with relocations then gets a `.rela` section,
//! and under `-r` each surviving section group gets a `.group` section.
//!
//! ```text
//! section headers   null | groups | the layout's sections | .rela sections | .symtab .shstrtab .strtab
//! symbols           null | one for each of the layout's sections | locals | globals
//! ```

mod appendix;
mod emit;
mod groups;
mod headers;

use std::ops::Range;

pub use groups::kept_groups;
use headers::InputFlags;

use crate::elf::{self, SymFields};
use crate::layout::{Layout, Locator, OutputSection};
use crate::sections::Kind;
use crate::synthetic::SymbolNumbers;
use crate::trace;

/// A piece of a `.rela` section holds at most this many relocations of one input section.
const LONGEST_PIECE: usize = 8192;

/// Empty unless the output keeps relocations.
#[derive(Default)]
pub struct Tables {
    objects: Vec<ObjectTables>,
    relas: Vec<appendix::RelaSection>,
    bundles: Vec<appendix::Bundle>,
    /// For each group, its object.
    group_owners: Vec<u32>,
    /// The address of the section that each section symbol stands for, from symbol 1 on.
    pub section_addresses: Vec<u64>,
    /// For each of those sections, the header index of its `.rela` section; zero if it has none.
    rela_indices: Vec<u32>,
}

struct ObjectTables {
    /// For each of its symbols, the number in the output; zero if it has none.
    numbers: Vec<u32>,
    /// For each run: its pieces, and what its sections' headers say.
    runs: Vec<(Range<u32>, InputFlags)>,
    pieces: Vec<Piece>,
    groups: Vec<groups::Contents>,

    first_group: u32,
}

/// Some of a run's relocations. The range covers all of them unless the run is one section.
struct Piece {
    run: u32,
    relocs: Range<usize>,
}

/// How many sections get a section symbol: all that precede the symbol and string tables.
pub fn section_symbol_count(layout: &Layout) -> usize {
    let is_table =
        |section: &OutputSection| !section.is_alloc() && matches!(section.kind, elf::SHT_SYMTAB | elf::SHT_STRTAB);
    layout.sections.iter().rposition(|section| !is_table(section)).map_or(0, |last| last + 1)
}

impl Tables {
    /// [`Self::append_to`] must follow. A section's number is also that of its symbol.
    pub fn plan(locator: &Locator, numbers: &SymbolNumbers) -> Self {
        let _phase = trace::phase!("Plan relocation sections");
        let mut objects =
            locator.program.map_objects("Count relocations", |file| ObjectTables::new(locator, numbers, file));
        let mut group_owners = Vec::new();
        for (object, file) in objects.iter_mut().zip(0..) {
            object.first_group = group_owners.len() as u32;
            group_owners.extend(std::iter::repeat_n(file, object.groups.len()));
        }
        Self { objects, group_owners, ..Self::default() }
    }

    /// The object that a part of the `.rela` sections comes from.
    pub fn object_of(&self, bundle: usize) -> usize {
        self.bundles[bundle].file as usize
    }

    /// The header index of one of an object's kept groups.
    pub fn group_index(&self, file: usize, ordinal: u32) -> u32 {
        1 + self.objects[file].first_group + ordinal
    }
}

impl ObjectTables {
    fn new(locator: &Locator, symbol_numbers: &SymbolNumbers, file: usize) -> Self {
        let program = locator.program;
        let (object, sections) = (&program.files.objects[file], &program.sections.objects[file]);
        let mut numbers = symbol_numbers.of_object(program, file);
        for (index, sym) in object.elf.symbols[..object.elf.first_global].iter().enumerate() {
            if sym.st_type() == elf::STT_SECTION && !sym.is_undefined() {
                let id = object.elf.section_index(index, sym).and_then(|header| sections.by_header.get(header)?.id());
                numbers[index] = id.and_then(|id| locator.section(id)).map_or(0, |place| place.section);
            }
        }

        let run_count = locator.runs.objects[file].runs.len();
        let (mut runs, mut pieces) = (Vec::with_capacity(run_count), Vec::with_capacity(run_count));
        for run in 0..run_count as u32 {
            let (members, first) = (locator.runs.members(file as u32, run), pieces.len() as u32);
            let members = || members.iter().map(|&id| sections.get(id));
            let count = members().flat_map(|section| emit::stretches(locator.kept, file, section));
            let count: usize = count.map(|(relocs, _)| relocs.len()).sum();
            let is_divisible = members().len() == 1 && members().all(|section| section.kind == Kind::Plain);
            let step = if is_divisible { LONGEST_PIECE } else { count.max(1) };
            pieces.extend((0..count).step_by(step).map(|start| Piece { run, relocs: start..count.min(start + step) }));
            let flags = members().map(|section| InputFlags::of(object, section)).reduce(InputFlags::and);
            runs.push((first..pieces.len() as u32, flags.unwrap_or_default()));
        }
        let groups = groups::contents(locator, file, |ordinal, signature| {
            symbol_numbers.of_signature(file, ordinal).unwrap_or_else(|| numbers[signature])
        });
        Self { numbers, runs, pieces, groups, first_group: 0 }
    }
}
