//! Section groups under `-r`. The next link must still be able to drop one whole, so each member is an output section
//! of its own.

use std::ops::Range;

use super::Tables;
use crate::elf::{self, LE, ShdrFields};
use crate::input::Group;
use crate::layout::{Kept, Layout, Locator};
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
    pub signature: u32,
    /// Its place in the appendix.
    pub bytes: Range<u64>,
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
        is_comdat: group.group.signature().is_some(),
        signature: number(ordinal, group.signature),
        bytes: 0..0,
        members: group.members(sections, locator.kept).filter_map(|id| Some(locator.section(id)?.section)).collect(),
    };
    kept_groups(locator.program, locator.kept, file).enumerate().map(describe).collect()
}

impl Contents {
    pub fn place(&mut self, offset: &mut u64, rela_indices: &[u32]) {
        let relas = self.members.iter().filter(|&&member| rela_indices[member as usize - 1] != 0);
        self.bytes = *offset..*offset + 4 * (1 + self.members.len() + relas.count()) as u64;
        *offset = self.bytes.end;
    }
}

impl Tables {
    /// For each of an object's groups: its flags, and the header indices of its members and their relocations.
    pub fn group_words(&self, layout: &Layout, file: usize) -> impl Iterator<Item = u32> {
        let indices = move |&member: &u32| [layout.header_index(member), self.rela_indices[member as usize - 1]];
        self.objects[file].groups.iter().flat_map(move |group| {
            let flags = if group.is_comdat { elf::GRP_COMDAT.0 } else { 0 };
            [flags].into_iter().chain(group.members.iter().flat_map(indices).filter(|&index| index != 0))
        })
    }
}
