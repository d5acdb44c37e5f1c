//! Section groups under `-r`. The next link must still be able to drop one whole, so each member is an output section
//! of its own.

use super::Tables;
use crate::elf::{self, LE, ShdrFields};
use crate::input::Group;
use crate::layout::{Kept, Locator, Made, OutputSection, Part};
use crate::sections::placement::Slot;
use crate::sections::{ObjectSections, SectionId};
use crate::symbols::Program;

pub struct KeptGroup<'a> {
    /// The index of the symbol that names it.
    pub signature: usize,
    group: &'a Group,
}

pub struct Contents {
    is_comdat: bool,
    /// The number of its signature.
    signature: u32,
    /// The numbers of its members' section symbols.
    members: Vec<u32>,
}

/// The object's groups that the output has.
pub fn kept_groups<'a>(program: &'a Program, kept: &'a Kept, file: usize) -> impl Iterator<Item = KeptGroup<'a>> {
    let (object, sections) = (&program.files.objects[file], &program.sections.objects[file]);
    let groups = if program.config.keeps_groups() { &object.groups[..] } else { &[] };
    let headers = object.elf.headers.iter().filter(|header| header.kind() == elf::SHT_GROUP);
    let groups =
        groups.iter().zip(headers).map(|(group, header)| KeptGroup { signature: header.info() as usize, group });
    groups.filter(move |group| group.members(sections, kept).next().is_some())
}

impl KeptGroup<'_> {
    fn members(&self, sections: &ObjectSections, kept: &Kept) -> impl Iterator<Item = SectionId> {
        let ids = self.group.members.iter().filter_map(|member| sections.by_header[member.get(LE) as usize].id());
        ids.filter(|&id| sections.position(id).is_some() && sections.get(id).slot == Slot::ALONE && kept.has(id))
    }
}

/// `number` gets a group's position among those kept, and the index of its signature.
pub fn contents(locator: &Locator, file: usize, number: impl Fn(usize, usize) -> u32) -> Vec<Contents> {
    let sections = &locator.program.sections.objects[file];
    let describe = |(ordinal, group): (usize, KeptGroup)| Contents {
        is_comdat: group.group.signature.is_some(),
        signature: number(ordinal, group.signature),
        members: group.members(sections, locator.kept).filter_map(|id| Some(locator.section(id)?.section)).collect(),
    };
    kept_groups(locator.program, locator.kept, file).enumerate().map(describe).collect()
}

impl Contents {
    pub(super) fn header(&self, piece: u32, tables: &Tables) -> OutputSection {
        let part = Part::made(Made::Group, piece, 4 * self.words(tables).count() as u64);
        OutputSection { info: self.signature, ..OutputSection::made(Made::Group, vec![part]) }
    }

    /// Its flags, and the header indices of its members and their relocations.
    fn words(&self, tables: &Tables) -> impl Iterator<Item = u32> {
        let indices = |&member: &u32| [member + tables.group_count(), tables.rela_indices[member as usize - 1]];
        let flags = if self.is_comdat { elf::GRP_COMDAT.0 } else { 0 };
        [flags].into_iter().chain(self.members.iter().flat_map(indices).filter(|&index| index != 0))
    }
}

impl Tables {
    pub fn group_words(&self, piece: usize) -> impl Iterator<Item = u32> {
        let object = &self.objects[self.group_owners[piece] as usize];
        object.groups[piece - object.first_group as usize].words(self)
    }
}
