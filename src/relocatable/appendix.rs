//! Giving the `.rela` and `.group` sections their places, and their headers.

use std::ops::Range;

use super::headers::InputFlags;
use super::{LONGEST_PIECE, Tables, section_symbol_count};
use crate::elf::{self, RELA_SIZE};
use crate::layout::{
    Appendix, Content, GROUP_NAME, Layout, Made, OutputSection, Part, RELA_PREFIX, SECTIONS_IN_A_TASK,
};
use crate::parallel;
use crate::trace::{self, Detail};

pub struct RelaSection {
    /// The number of the section that it relocates.
    pub section: u32,
    /// Counted in relocations, from the start of the appendix.
    relocs: Range<u64>,
}

/// Consecutive pieces of one object, which are written together.
pub struct Bundle {
    pub file: u32,
    pub pieces: Range<u32>,
    count: usize,
}

/// The `.rela` sections of some consecutive sections.
#[derive(Default)]
struct Batch {
    relas: Vec<RelaSection>,
    bundles: Vec<Bundle>,
    count: u64,
}

impl Tables {
    pub fn append_to(&mut self, layout: &mut Layout, is_relocatable: bool) {
        let _phase = trace::phase!("Add relocation sections");
        let count = section_symbol_count(layout);
        let tasks = layout.sections[..count].chunks_mut(SECTIONS_IN_A_TASK).collect();
        let batches = parallel::map_items(
            "Describe relocation sections",
            tasks,
            |_| Detail::None,
            |task, sections| {
                let (mut batch, first) = (Batch::default(), (task * SECTIONS_IN_A_TASK) as u32 + 1);
                for (section, number) in sections.iter_mut().zip(first..) {
                    let flags = batch.add(self, section, number);
                    flags.filter(|_| is_relocatable).inspect(|flags| flags.pass_on_to(section));
                }
                (batch, sections.iter().map(|section| section.address).collect::<Vec<_>>())
            },
        );

        self.relas.reserve_exact(batches.iter().map(|batch| batch.0.relas.len()).sum());
        let mut earlier = 0;
        for (batch, addresses) in batches {
            let moved = |rela: RelaSection| RelaSection {
                relocs: earlier + rela.relocs.start..earlier + rela.relocs.end,
                ..rela
            };
            self.relas.extend(batch.relas.into_iter().map(moved));
            self.bundles.extend(batch.bundles);
            self.section_addresses.extend(addresses);
            earlier += batch.count;
        }
        let group_count = self.group_owners.len() as u32;
        self.rela_indices = vec![0; count];
        for (rela, index) in self.relas.iter().zip(1 + group_count + count as u32..) {
            self.rela_indices[rela.section as usize - 1] = index;
        }

        let (mut parts, mut end) = (Vec::with_capacity(self.bundles.len() + self.objects.len()), 0);
        let mut add = |made, piece, size| {
            parts.push(Part { offset: end, ..Part::made(made, piece, size) });
            end += size;
        };
        self.bundles.iter().zip(0..).for_each(|(it, at)| add(Made::KeptRelocations, at, it.count as u64 * RELA_SIZE));
        let mut offset = earlier * RELA_SIZE;
        for (object, file) in self.objects.iter_mut().zip(0..).filter(|(object, _)| !object.groups.is_empty()) {
            let start = offset;
            object.groups.iter_mut().for_each(|group| group.place(&mut offset, &self.rela_indices));
            add(Made::Group, file, offset - start);
        }
        let (rela_count, relas_after) = (self.relas.len() as u32, count as u32);
        layout.appendix = Appendix { group_count, rela_count, relas_after, parts, offset: 0 };
    }

    /// The `.rela` section with this position among them.
    pub fn rela_header(&self, layout: &Layout, at: usize) -> OutputSection {
        let RelaSection { section: info, ref relocs } = self.relas[at];
        let relocated = &layout.sections[info as usize - 1];
        OutputSection {
            name_offset: relocated.name_offset.wrapping_sub(RELA_PREFIX.len() as u32),
            info,
            // A section's relocations belong to its group.
            other_flags: relocated.other_flags & elf::SHF_GROUP,
            ..header(layout, Made::KeptRelocations, relocs.start * RELA_SIZE..relocs.end * RELA_SIZE)
        }
    }

    /// The group with this position among them.
    pub fn group_header(&self, layout: &Layout, at: usize) -> OutputSection {
        let object = &self.objects[self.group_owners[at] as usize];
        let group = &object.groups[at - object.first_group as usize];
        OutputSection {
            name_offset: GROUP_NAME,
            info: group.signature,
            ..header(layout, Made::Group, group.bytes.clone())
        }
    }
}

fn header(layout: &Layout, made: Made, bytes: Range<u64>) -> OutputSection {
    let link = layout.made(Made::Symbols).map_or(0, |table| table.start.section);
    let (offset, size) = (layout.appendix.offset + bytes.start, bytes.end - bytes.start);
    OutputSection { link, offset, size, ..OutputSection::made(made, Vec::new()) }
}

impl Batch {
    /// Adds the section's relocations, and returns what it takes from its inputs' headers.
    fn add(&mut self, tables: &Tables, section: &mut OutputSection, number: u32) -> Option<InputFlags> {
        let (mut flags, first) = (None::<InputFlags>, self.count);
        for part in &section.parts {
            let Content::Run { file, index } = part.content else { continue };
            let object = &tables.objects[file as usize];
            let (pieces, own) = &object.runs[index as usize];
            flags = Some(flags.map_or(*own, |flags| flags.and(*own)));
            for piece in pieces.clone().take_while(|_| section.has_bytes()) {
                let count = object.pieces[piece as usize].relocs.len();
                self.count += count as u64;
                match self.bundles.last_mut() {
                    Some(last)
                        if (last.file, last.pieces.end) == (file, piece) && last.count + count <= LONGEST_PIECE =>
                    {
                        (last.pieces.end, last.count) = (piece + 1, last.count + count)
                    }
                    _ => self.bundles.push(Bundle { file, pieces: piece..piece + 1, count }),
                }
            }
        }
        section.has_relocations = self.count != first;
        self.relas
            .extend(section.has_relocations.then_some(RelaSection { section: number, relocs: first..self.count }));
        flags
    }
}
