//! Merging equal strings and constants.
//!
//! A mergeable section is a list of pieces. Of equal pieces the first in input order is kept, and each section shrinks
//! where it stands to the pieces that it keeps. So layout and writing treat it like any other section.

mod split;

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use split::Starts;

use crate::diagnostic::{Result, gather};
use crate::interner::{BATCH, Interner, Table};
use crate::sections::{Kind, MergeKey, Mergeable, Section, SectionId};
use crate::symbols::Program;
use crate::{elf, error, parallel, trace};

pub struct Merged {
    /// Every mergeable section, in input order.
    sections: Vec<Pieces>,
    /// For each object, the index of its first.
    first_of_object: Vec<u32>,
    /// For each group, and each distinct piece in it: the index of the section that keeps it, and its new offset.
    homes: Vec<Vec<AtomicU64>>,
}

/// One section's pieces. Empty if the section is not live.
#[derive(Default)]
struct Pieces {
    group: u32,
    starts: Starts,
    /// The number of each piece among its group's distinct ones.
    ids: Vec<u32>,
    /// At first the pieces that it may keep; then stretches of those that it does.
    kept: Vec<Stretch>,
    input_size: u32,
    size: u32,
}

#[derive(Clone, Copy)]
struct Stretch {
    id: u32,
    start: u32,
    size: u32,
}

/// Where a byte of a mergeable section is to be found: the index of another, and the offset in what that one keeps.
#[derive(Debug, Clone, Copy)]
pub struct Home {
    pub section: u32,
    pub offset: u64,
}

pub fn merge(program: &Program, is_live: impl Fn(SectionId) -> bool + Sync) -> Result<Merged> {
    let _phase = trace::phase!("Split sections");
    let (objects, keys) = (&program.sections.objects, &program.sections.merge_keys);
    let (mut first_of_object, mut count, mut bytes) = (Vec::with_capacity(objects.len()), 0, vec![0; keys.len()]);
    for object in objects {
        first_of_object.push(count);
        count += object.mergeable.len() as u32;
        object.mergeable.iter().for_each(|section| bytes[section.group as usize] += section.size as usize);
    }
    let interners: Vec<_> =
        keys.iter().zip(bytes).map(|(key, bytes)| Interner::new(expected_pieces(key, bytes))).collect();

    let split = gather(program.map_objects("Intern pieces", |file| {
        let (object, sections) = (&program.files.objects[file], &objects[file]);
        let split_one = |(mergeable, index): (&Mergeable, u32)| {
            let (section, group) = (&sections.sections[mergeable.position as usize], mergeable.group as usize);
            if section.kind != Kind::Mergeable || !is_live(sections.id(mergeable.position)) {
                return Ok(Pieces::default());
            }
            let pieces = Pieces::intern(section.bytes(), &keys[group], &interners[group], index).ok_or_else(|| {
                let header = &object.elf.headers[section.header as usize];
                object.elf.bad_section(header, "ends with a string that is not terminated").within(object.file)
            })?;
            Ok(Pieces { group: mergeable.group, ..pieces })
        };
        sections.mergeable.iter().zip(first_of_object[file]..).map(split_one).collect::<Result<Vec<_>>>()
    }))?;

    let tables: Vec<Table> = interners.into_iter().map(Interner::finish).collect();
    let homes: Vec<Vec<AtomicU64>> = tables.iter().map(|table| bytemuck::zeroed_vec(table.id_limit())).collect();
    let placed = parallel::map_items(
        "Place pieces",
        split,
        |file| program.detail(file),
        |file, mut sections| {
            for (pieces, index) in sections.iter_mut().zip(first_of_object[file]..) {
                let group = pieces.group as usize;
                pieces.place(index, keys[group].align_log2, &tables[group], &homes[group]).ok_or_else(|| {
                    error!(
                        "{}: a mergeable section grows past 4 GiB when its pieces are aligned",
                        program.files.objects[file].file
                    )
                })?;
            }
            Ok(sections)
        },
    );
    let mut sections = Vec::with_capacity(count as usize);
    gather(placed)?.into_iter().for_each(|placed| sections.extend(placed));
    Ok(Merged { sections, first_of_object, homes })
}

/// Large groups are debug strings, which are long and mostly repeats.
fn expected_pieces(key: &MergeKey, bytes: usize) -> usize {
    (bytes / if key.is_strings { 16 } else { key.entry_size as usize }).min(16_384 + bytes / 256)
}

impl Pieces {
    fn intern(bytes: &'static [u8], key: &MergeKey, interner: &Interner, owner: u32) -> Option<Self> {
        let mut splitter = split::Splitter::new(bytes, key)?;
        let (mut ids, mut kept, mut writer) = (Vec::with_capacity(bytes.len() / 48 + 1), Vec::new(), interner.writer());
        let mut batch: [&[u8]; BATCH] = [&[]; BATCH];
        while let count @ 1.. = splitter.fill(&mut batch) {
            let found = writer.intern(&batch[..count], owner);
            ids.extend(found.iter().map(|found| found.id));
            kept.extend(found.iter().zip(&batch).filter(|(found, _)| found.claimed).map(|(found, piece)| Stretch {
                id: found.id,
                start: (piece.as_ptr().addr() - bytes.as_ptr().addr()) as u32,
                size: piece.len() as u32,
            }));
        }
        Some(Self { group: 0, starts: splitter.finish(), ids, kept, input_size: bytes.len() as u32, size: 0 })
    }

    fn place(&mut self, index: u32, align_log2: u8, table: &Table, homes: &[AtomicU64]) -> Option<()> {
        let mut size = 0;
        self.kept.retain(|piece| {
            let is_kept = table.owner(piece.id) == index;
            if is_kept {
                size = elf::align_up(size, 1 << align_log2);
                homes[piece.id as usize].store(u64::from(index) << 32 | size, Relaxed);
                size += u64::from(piece.size);
            }
            is_kept
        });
        // Neighbours that need no padding between them are copied as one.
        self.kept.dedup_by(|next, stretch| {
            let joins =
                stretch.start + stretch.size == next.start && u64::from(stretch.size).is_multiple_of(1 << align_log2);
            stretch.size += if joins { next.size } else { 0 };
            joins
        });
        self.size = size.try_into().ok()?;
        Some(())
    }
}

impl Merged {
    /// The index of a mergeable section.
    #[inline]
    pub fn index(&self, file: usize, section: &Section) -> u32 {
        self.first_of_object[file] + section.ordinal
    }

    pub fn size(&self, index: u32) -> u64 {
        self.sections[index as usize].size.into()
    }

    /// `None` if the offset lies past the section's end.
    #[inline(always)]
    pub fn locate(&self, index: u32, offset: u64) -> Option<Home> {
        let pieces = &self.sections[index as usize];
        if offset > pieces.input_size.into() {
            return None;
        }
        let (piece, start) = pieces.starts.find(offset as u32)?;
        let home = self.homes[pieces.group as usize][*pieces.ids.get(piece as usize)? as usize].load(Relaxed);
        Some(Home { section: (home >> 32) as u32, offset: u64::from(home as u32) + offset - u64::from(start) })
    }

    /// Writes the pieces that `section` keeps into all of `out`.
    pub fn write(&self, index: u32, section: &Section, out: &mut [u8]) {
        let mut end = 0;
        for stretch in &self.sections[index as usize].kept {
            let start = elf::align_up(end as u64, 1 << section.align_log2) as usize;
            out[end..start].fill(0);
            end = start + stretch.size as usize;
            out[start..end].copy_from_slice(&section.bytes()[stretch.start as usize..][..stretch.size as usize]);
        }
    }
}
