//! The order of the parts within a slot, where it is not the order of the inputs.
//!
//! Only whole runs move. So before sections are packed, [`Sorting`] names those that must be runs of their own.

use std::cmp::Reverse;

use bstr::ByteSlice;
use hashbrown::HashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::plan::Spec;
use super::{Content, Filler, Kept, Material, OutputSection, Part, symbol_order};
use crate::args::{Config, SortOrder};
use crate::diagnostic::Result;
use crate::script::ast::{OutputCommand, SortKey};
use crate::sections::placement::{Rule, Slot, is_in_family};
use crate::sections::{Section, SectionId, Traits};
use crate::symbols::Program;
use crate::{elf, parallel, trace};

#[derive(Default)]
pub struct Sorting {
    /// By slot; empty if there are none.
    split_slots: Vec<bool>,
    /// From `--symbol-ordering-file`; lower comes first.
    priorities: HashMap<SectionId, u32>,
    sorts_commons: bool,
    /// Stands in for a seed of zero.
    random_seed: u64,
}

impl Sorting {
    pub fn new(program: &Program, kept: &Kept) -> Result<Self> {
        let (config, placement) = (program.config, &program.sections.placement);
        let splits_all = config.enable_non_contiguous_regions
            || config.randomize_section_padding.is_some()
            || !config.shuffle_sections.is_empty();
        let mut sorting = Self { priorities: symbol_order::priorities(program, kept)?, ..Self::default() };
        sorting.sorts_commons =
            config.sort_common.is_some() && program.sections.objects.iter().any(|object| !object.commons.is_empty());
        if splits_all || !placement.rules.is_empty() || !config.unique_sections.is_empty() {
            // Padding inside a run follows its sections' own alignments, and is the same all through the section.
            let changes_padding = placement.outline.descriptions.iter().map(|description| {
                let section = description.section;
                section.subalign.is_some()
                    || section.fill.as_ref().is_some_and(|fill| Filler::uniform(fill).is_none())
                    || section.commands.iter().any(|command| matches!(command, OutputCommand::Fill(_)))
            });
            let changes_padding: Vec<bool> = changes_padding.collect();
            let is_split = |(name, slot)| match placement.rule(Slot(slot)) {
                Some(rule) => {
                    changes_padding[rule.description]
                        || rule.class().is_some()
                        || sort_keys(config, rule, name)[0].is_some()
                }
                None => placement.is_unique(name),
            };
            let slots = placement.slot_names().into_iter().zip(0..);
            sorting.split_slots = slots.map(|slot| splits_all || is_split(slot)).collect();
        }
        if config.shuffle_sections.iter().any(|&(_, seed)| seed == 0) {
            sorting.random_seed = std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), 0);
        }
        Ok(sorting)
    }

    /// False if [`Sorting::isolates`] is never true.
    pub fn is_active(&self) -> bool {
        self.sorts_commons || !self.priorities.is_empty() || self.split_slots.contains(&true)
    }

    pub fn isolates(&self, id: SectionId, section: &Section) -> bool {
        self.split_slots.get(section.slot.0 as usize) == Some(&true)
            || self.sorts_commons && section.header == 0
            || !self.priorities.is_empty() && self.priorities.contains_key(&id)
    }
}

/// The order of these sections' parts means something.
fn is_sequence(name: &[u8]) -> bool {
    matches!(name, b".init" | b".fini" | b".eh_frame")
}

fn sort_keys(config: &Config, rule: &Rule, name: &[u8]) -> [Option<SortKey>; 2] {
    rule.sort_keys(config.sort_section.filter(|_| !is_sequence(name)))
}

/// Orders the parts of each slot, and adds the padding and the islands between them.
pub fn arrange(material: &Material, mut slots: Vec<(&mut OutputSection, Slot)>) {
    let arrange_one = |(section, slot): &mut (&mut OutputSection, Slot)| {
        let sorter = Sorter { material, program: material.program };
        sorter.sort(*slot, section);
        if let Some(seed) = material.program.config.randomize_section_padding {
            sorter.pad_randomly(seed, section);
        }
    };
    if material.runs.sorting.is_active() {
        parallel::map_items(
            "Sort sections",
            slots.iter_mut().collect(),
            |_| trace::Detail::None,
            |_, it| arrange_one(it),
        );
    } else {
        slots.iter_mut().for_each(arrange_one);
    }
    add_islands(material, slots.into_iter().map(|(section, _)| section));
}

struct Sorter<'a> {
    material: &'a Material<'a>,
    program: &'a Program<'a>,
}

/// One level of a script's sort.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Name(&'static [u8]),
    Alignment(Reverse<u8>),
    Priority(u32),
    None,
}

impl Sorter<'_> {
    fn sort(&self, slot: Slot, section: &mut OutputSection) {
        let (config, sorting) = (self.program.config, &self.material.runs.sorting);
        let (name, parts) = (section.name, &mut section.parts[..]);
        if let Some(order) = config.sort_common.filter(|_| sorting.sorts_commons) {
            let is_common = |part: &Part| self.id(part).is_some_and(|id| self.program.sections.get(id).header == 0);
            let sign = if order == SortOrder::Ascending { 1 } else { -1 };
            rearrange(parts, is_common, |commons| commons.sort_by_key(|part| sign * i32::from(part.align_log2)));
        }
        if !is_sequence(name) && section.traits.contains(Traits::ALLOC) {
            self.shuffle(parts);
        }
        match self.program.sections.placement.rule(slot) {
            Some(rule) => self.sort_by_rule(rule, name, parts),
            None if matches!(name, b".init_array" | b".fini_array")
                || matches!(section.kind, elf::SHT_INIT_ARRAY | elf::SHT_FINI_ARRAY) =>
            {
                return parts.sort_by_cached_key(|part| priority(self.name(part)));
            }
            None => {}
        }
        if !sorting.priorities.is_empty() && !is_sequence(name) {
            let priority = |part: &Part| sorting.priorities.get(&self.id(part)?).copied();
            parts.sort_by_cached_key(|part| priority(part).unwrap_or(u32::MAX));
        }
    }

    fn sort_by_rule(&self, rule: &Rule, name: &[u8], parts: &mut [Part]) {
        let keys = sort_keys(self.program.config, rule, name);
        let key = |part: &Part| {
            keys.map(|key| match key {
                Some(SortKey::Name) => Key::Name(self.name(part)),
                Some(SortKey::Alignment) => Key::Alignment(Reverse(part.align_log2)),
                Some(SortKey::InitPriority) => Key::Priority(priority(self.name(part))),
                Some(SortKey::None) | None => Key::None,
            })
        };
        match keys[0] {
            Some(_) if rule.patterns[0].reverse => parts.sort_by_cached_key(|part| Reverse(key(part))),
            Some(_) => parts.sort_by_cached_key(key),
            None => {}
        }
        if rule.inputs.sort_files {
            parts.sort_by_cached_key(|part| {
                let file =
                    self.material.runs.first_section(part).map(|(file, _)| self.program.files.objects[file].file);
                (file.is_none(), file.map(|file| (file.path.as_os_str(), file.member)))
            });
        }
    }

    fn shuffle(&self, parts: &mut [Part]) {
        for (pattern, seed) in &self.program.config.shuffle_sections {
            let is_chosen = |part: &Part| self.id(part).is_some() && pattern.matches(self.name(part));
            rearrange(parts, is_chosen, |chosen| match *seed {
                -1 => chosen.reverse(),
                0 => chosen.sort_by_cached_key(|part| self.draw(self.material.runs.sorting.random_seed, part)),
                seed => chosen.sort_by_cached_key(|part| self.draw(seed as u64, part)),
            });
        }
    }

    /// Puts up to a page before the section's contents, and one unit of alignment before one input section in sixteen.
    fn pad_randomly(&self, seed: u64, section: &mut OutputSection) {
        let families = [&b".text"[..], b".rodata", b".data", b".bss", b".ltext", b".lrodata", b".ldata", b".lbss"];
        if !families.iter().any(|family| is_in_family(section.name, family)) {
            return;
        }
        let page = super::Pages::in_memory(self.program).common;
        for (index, part) in std::mem::take(&mut section.parts).into_iter().enumerate() {
            let size = match self.draw(seed, &part) {
                number if index == 0 => number % page,
                number => u64::from(number % 16 == 0) << part.align_log2,
            };
            let is_padded = size != 0 && part.size != 0 && self.id(&part).is_some();
            section.parts.extend(is_padded.then_some(Part::unaligned(Content::Padding, 0, size)));
            section.parts.push(part);
        }
    }

    /// A random number that depends only on the seed and on the part's place among the inputs.
    fn draw(&self, seed: u64, part: &Part) -> u64 {
        xxh3_64_with_seed(&self.id(part).map_or(0, |id| id.0).to_le_bytes(), seed)
    }

    fn id(&self, part: &Part) -> Option<SectionId> {
        self.material.runs.first_section(part).map(|(_, id)| id)
    }

    fn name(&self, part: &Part) -> &'static [u8] {
        self.material.input_of(part).map_or(b"\xff", |(object, section)| section.name(object))
    }
}

/// Lets `reorder` move the chosen parts among their own positions.
fn rearrange(parts: &mut [Part], is_chosen: impl Fn(&Part) -> bool, reorder: impl FnOnce(&mut [Part])) {
    let (positions, mut chosen): (Vec<_>, Vec<_>) =
        parts.iter().copied().enumerate().filter(|(_, part)| is_chosen(part)).unzip();
    reorder(&mut chosen);
    positions.into_iter().zip(chosen).for_each(|(position, part)| parts[position] = part);
}

fn add_islands<'a>(material: &Material, slots: impl Iterator<Item = &'a mut OutputSection>) {
    let mut by_leader: HashMap<Content, Vec<(bool, Part)>> = HashMap::new();
    for (island, index) in material.islands.iter().zip(0..) {
        let align_log2 = island.align.trailing_zeros() as u8;
        let part = Part { content: Content::Island(index), offset: 0, size: island.size, align_log2 };
        by_leader.entry(island.neighbour).or_default().push((island.is_before, part));
    }
    for slot in slots.filter(|slot| slot.traits.contains(Traits::EXECUTE)) {
        if by_leader.is_empty() {
            return;
        }
        for part in std::mem::take(&mut slot.parts) {
            slot.parts.push(part);
            for (is_before, island) in by_leader.remove(&part.content).into_iter().flatten() {
                slot.align = slot.align.max(1 << island.align_log2);
                slot.parts.insert(slot.parts.len() - usize::from(is_before), island);
            }
        }
    }
}

/// Constructors with lower numbers run first, and those without a number last. `.ctors` counts the other way.
pub fn priority(name: &[u8]) -> u32 {
    const LAST: u32 = 65_536;
    let number = name.rsplit_once_str(".").and_then(|(_, digits)| digits.to_str().ok()?.parse::<u16>().ok());
    let counts_down = name.starts_with(b".ctors") || name.starts_with(b".dtors");
    number.map_or(LAST, |number| if counts_down { u16::MAX - number } else { number }.into())
}

/// Puts link-order sections in the order of the sections that they describe. They pass none of a script's commands.
pub fn sort_by_link_order(material: &Material, sections: &mut [OutputSection], specs: &[Spec]) {
    let Material { program, runs, .. } = *material;
    if !runs.has_link_order {
        return;
    }
    let mut sequence = vec![0; runs.count()];
    for (number, part) in sections.iter().flat_map(|section| &section.parts).enumerate() {
        if let Content::Run { file, index } = part.content {
            sequence[runs.id(file, index)] = number;
        }
    }
    let key = |part: &Part| runs.described_by(program, part).map(|position| (sequence[position.run], position.offset));
    for (section, spec) in sections.iter_mut().zip(specs).filter(|(it, _)| it.traits.contains(Traits::LINK_ORDER)) {
        let mut start = 0;
        for end in spec.commands.iter().map(|command| command.0).chain([section.parts.len()]) {
            rearrange(&mut section.parts[start..end], |part| key(part).is_some(), |it| it.sort_by_cached_key(key));
            start = end;
        }
    }
}
