//! Cutting the file into blocks of similar size. The cuts depend on the layout alone, and so does the build ID.

use std::ops::Range;

use crate::elf::{Rela, RelaFields, Shdr};
use crate::layout::{Container, Content, Filler, Layout, Part, SECTIONS_IN_A_TASK};
use crate::parallel;
use crate::sections::{Kind, SectionId, Traits};
use crate::synthetic::Image;
use crate::trace::{self, Detail};

/// With its inputs, a block fits in a core's own cache.
const BLOCK_SIZE: u64 = 256 << 10;
/// A longer gap is left as a hole.
const LONGEST_GAP: u64 = 64 << 10;
/// A larger section is written in slices, so that it does not keep one thread busy while the others wait.
const LARGEST_WHOLE_SECTION: u64 = 4 << 20;
/// No rewrite of instructions reaches further from its relocation.
const REWRITE_REACH: u64 = 24;

#[derive(Clone, Copy)]
pub struct Block {
    pub offset: u64,
    pub size: usize,
    pub items: &'static [Item],
}

pub struct Item {
    pub offset: u64,
    pub size: u64,
    /// An index of the layout's sections, which is out of range for headers and the appendix.
    pub section: usize,
    pub source: Source,
}

pub enum Source {
    FileHeaders,
    /// From the one with this index on.
    SectionHeaders(usize),
    Part(Content),
    Slice(Box<Slice>),
}

/// Some of a large input section.
pub struct Slice {
    pub section: SectionId,
    pub start: usize,
    pub relocs: &'static [Rela],
}

pub fn cut(image: &Image) -> Vec<Block> {
    let _phase = trace::phase!("Plan blocks");
    let (layout, count) = (image.layout, image.layout.sections.len());
    // Under `-r` sections are many, and lie in the file in their own order, so a task can take some of them.
    let step = if image.program.config.is_relocatable() { SECTIONS_IN_A_TASK } else { count.max(1) };
    let tasks = count.div_ceil(step).max(1);
    let cut_some = |task: usize| {
        let sections = task * step..count.min((task + 1) * step);
        let headers = (task == 0 && layout.container != Container::Binary)
            .then(|| Item::outside_sections(0, layout.headers_size(), Source::FileHeaders));
        let is_last = task + 1 == tasks && layout.container == Container::Elf;
        let mut items = items(image, headers, sections, if is_last { last_items(layout) } else { Vec::new() });
        if !items.is_sorted_by_key(|item| item.offset) {
            items.sort_by_key(|item| item.offset);
        }
        join(items.first().filter(|_| task != 0).map_or(0, |first| first.offset), items.leak())
    };
    parallel::map("Cut blocks", tasks, |_| Detail::None, cut_some).concat()
}

/// The items of these sections, between others.
pub fn items(image: &Image, first: Option<Item>, sections: Range<usize>, last: Vec<Item>) -> Vec<Item> {
    let layout = image.layout;
    let sections = layout.sections[sections.clone()].iter().zip(sections).filter(|(section, _)| layout.stores(section));
    let mut items =
        parallel::room(1 + last.len() + sections.clone().map(|(section, _)| section.parts.len()).sum::<usize>());
    items.extend(first);
    for (section, index) in sections {
        for part in section.parts.iter().filter(|part| part.size != 0) {
            let item = Item {
                offset: section.offset + part.offset,
                size: part.size,
                section: index,
                source: Source::Part(part.content),
            };
            if part.size <= LARGEST_WHOLE_SECTION || add_slices(image, part, &item, &mut items).is_none() {
                items.push(item);
            }
        }
    }
    items.extend(last);
    items
}

/// The appendix and the section headers.
fn last_items(layout: &Layout) -> Vec<Item> {
    let (appendix, first) = (&layout.appendix, layout.section_headers_offset);
    let size = layout.file_size - first;
    let parts = (appendix.parts.iter())
        .map(|part| Item::outside_sections(appendix.offset + part.offset, part.size, Source::Part(part.content)));
    let headers = (0..size).step_by(BLOCK_SIZE as usize).map(|start| {
        let source = Source::SectionHeaders(start as usize / size_of::<Shdr>());
        Item::outside_sections(first + start, BLOCK_SIZE.min(size - start), source)
    });
    parts.chain(headers).collect()
}

impl Item {
    fn outside_sections(offset: u64, size: u64, source: Source) -> Self {
        Self { offset, size, section: usize::MAX, source }
    }
}

fn join(start: u64, items: &'static [Item]) -> Vec<Block> {
    let (mut blocks, mut first) = (Vec::<Block>::new(), 0);
    for (index, item) in items.iter().enumerate() {
        let previous_end = blocks.last().map_or(start, |block| block.offset + block.size as u64);
        let is_adjacent = item.offset.wrapping_sub(previous_end) <= LONGEST_GAP;
        match blocks.last_mut() {
            Some(block) if is_adjacent && (block.size as u64) + item.size / 2 < BLOCK_SIZE => {
                (block.size, block.items) = ((item.offset + item.size - block.offset) as usize, &items[first..=index]);
            }
            _ => {
                let offset = if is_adjacent { previous_end } else { item.offset };
                blocks.push(Block {
                    offset,
                    size: (item.offset + item.size - offset) as usize,
                    items: &items[index..=index],
                });
                first = index;
            }
        }
    }
    blocks
}

/// A large gap of zeros is a hole but for its last byte. Any other is cut where its pattern starts again.
fn add_gap_slices(image: &Image, part: &Part, whole: &Item, items: &mut Vec<Item>) {
    let slice = |start: u64, size: u64| Item {
        offset: whole.offset + start,
        size,
        source: Source::Part(part.content),
        ..*whole
    };
    let period = match part.content {
        Content::Pattern(index) => image.layout.patterns[index as usize].len(),
        _ if image.layout.sections[whole.section].filler == Filler::ZEROS => {
            return items.push(slice(part.size - 1, 1));
        }
        _ => Filler::PERIOD,
    };
    let step = BLOCK_SIZE.next_multiple_of(period as u64);
    items.extend((0..part.size).step_by(step as usize).map(|start| slice(start, step.min(part.size - start))));
}

/// `None` if the part cannot be sliced.
fn add_slices(image: &Image, part: &Part, whole: &Item, items: &mut Vec<Item>) -> Option<()> {
    if let Content::Padding | Content::Pattern(_) = part.content {
        add_gap_slices(image, part, whole, items);
        return Some(());
    }
    let (_, id) = image.locator.runs.first_section(part)?;
    let section = image.program.sections.get(id);
    let mut relocs = section.relocs;
    if section.kind != Kind::Plain || !relocs.is_sorted_by_key(Rela::offset) {
        return None;
    }
    // A cut needs room on both sides in code, and elsewhere only has to miss the relocated words.
    let (before, after) =
        if section.traits.contains(Traits::EXECUTE) { (REWRITE_REACH, REWRITE_REACH) } else { (0, 8) };
    let mut start = 0;
    while start < part.size {
        let mut end = start + BLOCK_SIZE;
        let mut count = relocs.partition_point(|reloc| reloc.offset() < end);
        end = end.max(count.checked_sub(1).map_or(0, |last| relocs[last].offset() + after));
        while let Some(next) = relocs.get(count).filter(|next| next.offset() < end.saturating_add(before)) {
            (end, count) = (end.max(next.offset() + after), count + 1);
        }
        if end >= part.size {
            (end, count) = (part.size, relocs.len());
        }
        let slice = Slice { section: id, start: start as usize, relocs: &relocs[..count] };
        items.push(Item {
            offset: whole.offset + start,
            size: end - start,
            section: whole.section,
            source: Source::Slice(Box::new(slice)),
        });
        (start, relocs) = (end, &relocs[count..]);
    }
    Some(())
}
