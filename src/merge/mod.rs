//! Merging equal strings and constants.
//!
//! A mergeable section is a list of pieces. Of equal pieces the first in input order is kept, and each section shrinks
//! where it stands to the pieces that it keeps. So layout and writing treat it like any other section.

mod index;
mod split;
mod tails;

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use index::{Piece, PieceIndex};
use tails::{Tail, TailList};

use crate::args::Optimize;
use crate::diagnostic::{Result, gather};
use crate::interner::{BATCH, Interner, Table};
use crate::live::Live;
use crate::sections::{Kind, MergeKey, Mergeable, Section};
use crate::symbols::Program;
use crate::sys::cpu::prefetch;
use crate::trace::Detail;
use crate::{elf, error, parallel, trace};

/// The home of a tail until its host has one.
const IN_HOST: u64 = u64::MAX;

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
    index: PieceIndex,
    /// At first the pieces that it may keep; then stretches of those that it does.
    kept: Vec<Stretch>,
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

pub fn merge(program: &Program, live: &Live) -> Result<Merged> {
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

    let detail = |file| program.detail(file);
    let split = gather(parallel::map_with(
        "Intern pieces",
        &program.files.tasks,
        detail,
        Scratch::default,
        |scratch, file| {
            let (object, sections) = (&program.files.objects[file], &objects[file]);
            let split_one = |(mergeable, index): (&Mergeable, u32)| {
                let (section, group) = (&sections.sections[mergeable.position as usize], mergeable.group as usize);
                let id = sections.id(mergeable.position);
                if section.kind != Kind::Mergeable || !live.has(id) {
                    return Ok(Pieces::default());
                }
                let splitter = split::Splitter::new(section.bytes(), &keys[group]).ok_or_else(|| {
                    let header = &object.elf.headers[section.header as usize];
                    object.elf.bad_section(header, "ends with a string that is not terminated").within(object.file)
                })?;
                let pieces = match live.used_offsets(file, id, section) {
                    None => scratch.intern(splitter, |_| true, &interners[group], index),
                    Some(mut offsets) => {
                        // A reference to the section's end belongs to its last piece.
                        let is_used = |end| {
                            let is_inside = |offset: &u64| *offset < end || end == section.size();
                            std::iter::from_fn(|| offsets.next_if(is_inside)).count() != 0
                        };
                        scratch.intern(splitter, is_used, &interners[group], index)
                    }
                };
                Ok(Pieces { group: mergeable.group, ..pieces })
            };
            sections.mergeable.iter().zip(first_of_object[file]..).map(split_one).collect::<Result<Vec<_>>>()
        },
    ))?;

    let tables: Vec<Table> = interners.into_iter().map(Interner::finish).collect();
    let homes: Vec<Vec<AtomicU64>> = tables.iter().map(|table| parallel::table(table.id_limit())).collect();
    let tails = match program.config.optimize {
        Optimize::MergeTails => tails::find(program, &split, &first_of_object, &tables),
        _ => Vec::new(),
    };
    for_each_tail(&tails, &homes, |tail, homes| homes[tail.id as usize].store(IN_HOST, Relaxed));
    let placed = parallel::map_items("Place pieces", split, detail, |file, mut sections| {
        for (pieces, index) in sections.iter_mut().zip(first_of_object[file]..) {
            let group = pieces.group as usize;
            let is_kept = |id: u32| {
                tables[group].owner(id) == index
                    && (tails.is_empty() || homes[group][id as usize].load(Relaxed) != IN_HOST)
            };
            pieces.place(index, keys[group].align_log2, is_kept, &homes[group]).ok_or_else(|| {
                error!(
                    "{}: a mergeable section grows past 4 GiB when its pieces are aligned",
                    program.files.objects[file].file
                )
            })?;
        }
        Ok(sections)
    });
    place_tails(&tails, &homes);
    let mut sections = Vec::with_capacity(count as usize);
    gather(placed)?.into_iter().for_each(|placed| sections.extend(placed));
    Ok(Merged { sections, first_of_object, homes })
}

fn for_each_tail(tails: &[TailList], homes: &[Vec<AtomicU64>], body: impl Fn(&Tail, &[AtomicU64]) + Sync) {
    let visit = |list: usize| tails[list].1.iter().for_each(|tail| body(tail, &homes[tails[list].0]));
    parallel::for_each("Place tails", tails.len(), |_| Detail::None, visit);
}

/// Gives each tail a home in its host. One with several hosts takes the first in the output.
fn place_tails(tails: &[TailList], homes: &[Vec<AtomicU64>]) {
    // Only the empty string can have a tail for its host, so it waits for a second round.
    for is_empty in [false, true] {
        for_each_tail(tails, homes, |tail, homes| {
            if tail.is_empty == is_empty {
                let home = homes[tail.host as usize].load(Relaxed).saturating_add(tail.distance.into());
                homes[tail.id as usize].fetch_min(home, Relaxed);
            }
        });
    }
}

/// Large groups are debug strings, which are long and mostly repeats.
fn expected_pieces(key: &MergeKey, bytes: usize) -> usize {
    (bytes / if key.is_strings { 16 } else { key.entry_size as usize }).min(262_144 + bytes / 224)
}

/// One thread's lists, which are copied out at their final size.
#[derive(Default)]
struct Scratch {
    ends: Vec<u32>,
    pieces: Vec<Piece>,
    claimed: Vec<Stretch>,
}

impl Scratch {
    /// `is_used` is asked about each piece in turn, by its end.
    #[inline]
    fn intern(
        &mut self,
        mut splitter: split::Splitter,
        mut is_used: impl FnMut(u64) -> bool,
        interner: &Interner,
        owner: u32,
    ) -> Pieces {
        let (mut writer, mut start, bytes) = (interner.writer(), 0, splitter.bytes);
        let (mut batch, mut numbers): ([&[u8]; BATCH], _) = ([&[]; BATCH], [0; BATCH]);
        self.pieces.clear();
        self.claimed.clear();
        while let Some(ends) = splitter.next_ends(&mut self.ends) {
            for ends in ends.chunks(BATCH) {
                let (first, mut count) = (self.pieces.len(), 0);
                self.pieces.extend(ends.iter().zip(first..).map(|(&end, number)| {
                    (batch[count], numbers[count]) = (&bytes[start as usize..end as usize], number);
                    count += usize::from(is_used(end.into()));
                    Piece { start: std::mem::replace(&mut start, end), id: 0 }
                }));
                for ((found, bytes), &number) in writer.intern(&batch[..count], owner).iter().zip(&batch).zip(&numbers)
                {
                    let piece = &mut self.pieces[number];
                    piece.id = found.id;
                    if found.claimed {
                        self.claimed.push(Stretch { id: found.id, start: piece.start, size: bytes.len() as u32 });
                    }
                }
            }
        }
        Pieces { index: PieceIndex::new(&self.pieces, start), kept: self.claimed.clone(), ..Pieces::default() }
    }
}

impl Pieces {
    fn place(&mut self, index: u32, align_log2: u8, is_kept: impl Fn(u32) -> bool, homes: &[AtomicU64]) -> Option<()> {
        let mut size = 0;
        self.kept.retain(|piece| {
            let is_kept = is_kept(piece.id);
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

    /// `None` if the offset lies past the section's end, or in a piece that nothing uses.
    #[inline(always)]
    pub fn locate(&self, index: u32, offset: u64) -> Option<Home> {
        let pieces = &self.sections[index as usize];
        let piece = index::choose(pieces.index.candidates(pieces.index.bucket(offset)?), offset as u32);
        home(&self.homes[pieces.group as usize], piece, offset)
    }

    /// [`Self::locate`] for up to [`BATCH`] offsets. A search misses the cache three times, so they take each step
    /// together.
    #[inline]
    pub fn locate_all(&self, index: u32, offsets: &[u64], mut found: impl FnMut(usize, Option<Home>)) {
        let Pieces { group, index, .. } = &self.sections[index as usize];
        let homes = &self.homes[*group as usize][..];
        let (mut candidates, mut pieces): ([&[Piece]; BATCH], _) = ([&[]; BATCH], [Piece { start: 0, id: 0 }; BATCH]);
        offsets.iter().filter_map(|&offset| index.bucket(offset)).for_each(|bucket| prefetch(bucket));
        for (candidates, &offset) in candidates.iter_mut().zip(offsets) {
            *candidates = index.bucket(offset).map_or(&[], |bucket| index.candidates(bucket));
            prefetch(candidates.as_ptr());
            prefetch(candidates.as_ptr().wrapping_add(index::WINDOW));
        }
        for ((piece, candidates), &offset) in pieces.iter_mut().zip(&candidates).zip(offsets) {
            if !candidates.is_empty() {
                *piece = index::choose(candidates, offset as u32);
                prefetch(homes.as_ptr().wrapping_add(piece.id as usize));
            }
        }
        for (at, (&piece, &offset)) in pieces.iter().zip(offsets).enumerate() {
            found(at, home(homes, piece, offset));
        }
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

#[inline(always)]
fn home(homes: &[AtomicU64], piece: Piece, offset: u64) -> Option<Home> {
    let home = homes.get(piece.id as usize).filter(|_| piece.id != 0)?.load(Relaxed);
    Some(Home { section: (home >> 32) as u32, offset: u64::from(home as u32) + offset - u64::from(piece.start) })
}
