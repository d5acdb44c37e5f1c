//! Passing relocations on: to the next link under `-r`, and to tools that rewrite a program under `--emit-relocs`.
//!
//! Both kinds of output are laid out like any other. Each output section with relocations then gets a `.rela` section,
//! and under `-r` each surviving section group gets a `.group` section.
//!
//! ```text
//! section headers   null | groups | the layout's sections | .rela sections | .symtab .shstrtab .strtab
//! symbols           null | one for each of the layout's sections | locals | globals
//! ```

mod emit;
mod groups;
mod headers;

use std::ops::Range;

pub use groups::kept_groups;
use headers::InputFlags;

use crate::elf::{self, SymFields};
use crate::layout::{Batch, Content, Layout, Locator, Made, OutputSection, Part, SECTIONS_IN_A_TASK};
use crate::parallel;
use crate::sections::Kind;
use crate::synthetic::SymbolNumbers;
use crate::trace::{self, Detail};

/// A piece of a `.rela` section holds at most this many relocations of one input section.
const LONGEST_PIECE: usize = 8192;

/// Empty unless the output keeps relocations.
#[derive(Default)]
pub struct Tables {
    objects: Vec<ObjectTables>,
    /// For each piece of a `.rela` section, and for each group: its object.
    piece_owners: Vec<u32>,
    group_owners: Vec<u32>,
    /// The address of the section that each section symbol stands for, from symbol 1 on.
    section_addresses: Vec<u64>,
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
    first_piece: u32,
    first_group: u32,
}

/// Some of a run's relocations. The range covers all of them unless the run is one section.
struct Piece {
    run: u32,
    relocs: Range<usize>,
}

/// For each section that has a symbol, in batches.
pub struct Additions(Vec<Vec<Addition>>);

struct Addition {
    /// What the section takes from its inputs.
    flags: Option<InputFlags>,
    /// No parts if it has no `.rela` section.
    rela_name: &'static [u8],
    rela_parts: Vec<Part>,
}

/// How many sections get a section symbol: all that precede the symbol and string tables.
pub fn section_symbol_count(layout: &Layout) -> usize {
    let is_table =
        |section: &OutputSection| !section.is_alloc() && matches!(section.kind, elf::SHT_SYMTAB | elf::SHT_STRTAB);
    layout.sections.iter().rposition(|section| !is_table(section)).map_or(0, |last| last + 1)
}

impl Tables {
    /// Until the additions are made, a section's header index is also the number of its symbol.
    pub fn plan(locator: &Locator, numbers: &SymbolNumbers) -> (Self, Additions) {
        let _phase = trace::phase!("Plan relocation sections");
        let objects =
            locator.program.map_objects("Count relocations", |file| ObjectTables::new(locator, numbers, file));
        let sections = &locator.layout.sections[..section_symbol_count(locator.layout)];
        let section_addresses = sections.iter().map(|section| section.address).collect();
        let mut tables = Self { objects, section_addresses, ..Self::default() };
        for (object, file) in tables.objects.iter_mut().zip(0..) {
            (object.first_piece, object.first_group) =
                (tables.piece_owners.len() as u32, tables.group_owners.len() as u32);
            tables.piece_owners.extend(std::iter::repeat_n(file, object.pieces.len()));
            tables.group_owners.extend(std::iter::repeat_n(file, object.groups.len()));
        }

        let described: Vec<Vec<_>> = parallel::map_items(
            "Describe relocation sections",
            sections.chunks(SECTIONS_IN_A_TASK).collect(),
            |_| Detail::None,
            |_, sections| sections.iter().map(|section| tables.describe(section)).collect(),
        );
        let mut last_index = (tables.group_owners.len() + sections.len()) as u32;
        let number = |addition: &Addition| {
            last_index += u32::from(!addition.rela_parts.is_empty());
            if addition.rela_parts.is_empty() { 0 } else { last_index }
        };
        tables.rela_indices = described.iter().flatten().map(number).collect();
        (tables, Additions(described))
    }

    fn describe(&self, section: &OutputSection) -> Addition {
        let (mut flags, mut parts) = (None::<InputFlags>, Vec::with_capacity(section.parts.len()));
        for part in &section.parts {
            let Content::Run { file, index } = part.content else { continue };
            let object = &self.objects[file as usize];
            let (pieces, own) = &object.runs[index as usize];
            flags = Some(flags.map_or(*own, |flags| flags.and(*own)));
            parts.extend(pieces.clone().take_while(|_| section.has_bytes()).map(|piece| {
                let size = object.pieces[piece as usize].relocs.len() as u64 * elf::RELA_SIZE;
                Part::made(Made::KeptRelocations, object.first_piece + piece, size)
            }));
        }
        let rela_name: &[u8] = if parts.is_empty() { b"" } else { [b".rela", section.name].concat().leak() };
        Addition { flags, rela_name, rela_parts: parts }
    }

    /// The object that a piece of a `.rela` section comes from.
    pub fn object_of(&self, piece: usize) -> usize {
        self.piece_owners[piece] as usize
    }

    /// The header indices of the sections with symbols follow this many.
    pub fn group_count(&self) -> u32 {
        self.group_owners.len() as u32
    }

    /// The header index of one of an object's kept groups.
    pub fn group_index(&self, file: usize, ordinal: u32) -> u32 {
        1 + self.objects[file].first_group + ordinal
    }
}

impl Additions {
    pub fn add_to(self, layout: &mut Layout, tables: &Tables, is_relocatable: bool) {
        let _phase = trace::phase!("Add relocation sections");
        let tasks = layout.sections.chunks_mut(SECTIONS_IN_A_TASK).zip(&self.0).filter(|_| is_relocatable);
        parallel::map_items(
            "Pass on flags",
            tasks.collect(),
            |_| Detail::None,
            |_, (sections, additions)| {
                for (section, addition) in sections.iter_mut().zip(additions) {
                    addition.flags.inspect(|flags| flags.pass_on_to(section));
                }
            },
        );
        let (count, shift) = (tables.rela_indices.len(), tables.group_count());
        let rela_count = tables.rela_indices.iter().filter(|&&index| index != 0).count();
        let symbols = layout.made(Made::Symbols).map_or(0, |table| table.start.section);
        let link = symbols + shift + if symbols as usize > count { rela_count as u32 } else { 0 };

        let groups = tables.objects.iter().filter(|object| !object.groups.is_empty()).map(|object| -> Batch {
            let groups = object.groups.iter().zip(object.first_group..);
            (
                object.groups.len(),
                Box::new(groups.map(|(group, piece)| OutputSection { link, ..group.header(piece, tables) })),
            )
        });
        let rela = |(Addition { flags, rela_name: name, rela_parts }, info)| {
            let other_flags = flags.unwrap_or_default().group_flag();
            OutputSection { name, link, info, other_flags, ..OutputSection::made(Made::KeptRelocations, rela_parts) }
        };
        let batches = self.0.into_iter().zip(tables.rela_indices.chunks(SECTIONS_IN_A_TASK));
        let relas =
            batches.zip((1 + shift..).step_by(SECTIONS_IN_A_TASK)).map(|((additions, indices), first)| -> Batch {
                let relocated = additions.into_iter().zip(first..).filter(|(own, _)| !own.rela_parts.is_empty());
                (indices.iter().filter(|&&index| index != 0).count(), Box::new(relocated.map(rela)))
            });
        layout.insert_sections(groups.collect(), count, relas.collect());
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

        let (mut runs, mut pieces) = (Vec::new(), Vec::new());
        for run in 0..locator.runs.objects[file].runs.len() as u32 {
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
        Self { numbers, runs, pieces, groups, first_piece: 0, first_group: 0 }
    }
}
