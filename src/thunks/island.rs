//! Where islands may lie, and what lies where in one.

use super::{Moved, code_sections};
use crate::arch::{INSTRUCTION_SIZE, Instruction, Veneers};
use crate::elf::align_up;
use crate::layout::{self, Content, Locator, Part, Place};
use crate::sections::Traits;

/// Of a moved instruction or a landing pad, with the branch that follows it.
const PAIR_SIZE: u64 = 2 * INSTRUCTION_SIZE;
/// Code that moves by a multiple of this keeps the errata that it had.
const SHIFT_GRAIN: u64 = 4096;

pub struct Island {
    /// The run that it lies next to.
    neighbour: Content,
    is_before: bool,
    is_last: bool,
    /// The size that layout gives it.
    room: u64,
    pub place: Place,
    pub moved: Vec<Moved>,
    /// Their targets, sorted.
    pub(super) pads: Vec<u64>,
    /// Sorted by target.
    thunks: Vec<Thunk>,
}

struct Thunk {
    target: u64,
    /// The island with the landing pad that it goes through.
    pad_island: Option<u32>,
    offset: u32,
    size: u32,
}

/// The most code that one island serves. The rest of a branch's reach is left for the island itself.
pub fn spacing(veneers: &Veneers) -> u64 {
    veneers.reach / 2
}

/// One at the end of each executable section, and as few as will do inside it.
pub fn choose_sites(locator: &Locator, veneers: &Veneers) -> Vec<Island> {
    let mut islands = Vec::new();
    let is_code = |part: &&Part| {
        matches!(part.content, Content::Run { file, index }
            if locator.runs.objects[file as usize].runs[index as usize].any_traits.contains(Traits::EXECUTE))
    };
    for (index, section) in code_sections(locator.layout) {
        let at = |offset| Place { address: section.address + offset, section: index };
        let mut runs = section.parts.iter().filter(is_code).peekable();
        let mut served_from = None;
        while let Some(run) = runs.next() {
            // A run cannot be divided, so a long one is served from both ends.
            if run.size > spacing(veneers) {
                islands.push(Island::new(run.content, true, false, at(run.offset)));
            }
            let start = *served_from.get_or_insert(run.offset);
            if runs.peek().is_none_or(|next| next.offset + next.size - start > spacing(veneers)) {
                islands.push(Island::new(run.content, false, runs.peek().is_none(), at(run.offset + run.size)));
                served_from = None;
            }
        }
    }
    islands
}

fn aligned(place: Place) -> Place {
    Place { address: align_up(place.address, INSTRUCTION_SIZE), ..place }
}

impl Island {
    fn new(neighbour: Content, is_before: bool, is_last: bool, place: Place) -> Self {
        let (moved, pads, thunks) = Default::default();
        Self { neighbour, is_before, is_last, room: 0, place: aligned(place), moved, pads, thunks }
    }

    pub(super) fn request(&self) -> layout::Island {
        let Self { neighbour, is_before, room: size, .. } = *self;
        layout::Island { neighbour, is_before, size, align: if size == 0 { 1 } else { INSTRUCTION_SIZE } }
    }

    /// Empties it, for a new layout.
    pub(super) fn reset(&mut self, place: Place) {
        *self = Self { room: self.room, ..Self::new(self.neighbour, self.is_before, self.is_last, place) };
    }

    pub(super) fn add_thunk(&mut self, target: u64, pad_island: Option<u32>) {
        self.thunks.push(Thunk { target, pad_island, offset: 0, size: 0 });
    }

    /// Gives everything its offset, and says whether the island had to grow.
    pub(super) fn pack(&mut self, veneers: &Veneers, is_pic: bool) -> bool {
        self.pads.sort_unstable();
        self.pads.dedup();
        self.thunks.sort_unstable_by_key(|thunk| (thunk.target, std::cmp::Reverse(thunk.pad_island)));
        self.thunks.dedup_by_key(|thunk| thunk.target);
        let mut size = (self.moved.len() + self.pads.len()) as u64 * PAIR_SIZE;
        for thunk in &mut self.thunks {
            let distance = (thunk.target.wrapping_sub(self.place.address + size) as i64).unsigned_abs();
            // A landing pad lies within a branch's reach of its target.
            let own_size = (veneers.thunk_size)(distance + thunk.pad_island.map_or(0, |_| veneers.reach), is_pic);
            (thunk.offset, thunk.size) = (size as u32, own_size as u32);
            size += own_size;
        }
        let has_grown = size > self.room;
        if has_grown {
            // Growth pushes other branches out of reach. Small programs, which may have little memory, get no slack.
            let is_large = size > SHIFT_GRAIN;
            let grain =
                if is_large || !self.is_last && !self.moved.is_empty() { SHIFT_GRAIN } else { INSTRUCTION_SIZE };
            self.room = align_up(size + if is_large { size / 8 } else { 0 }, grain);
        }
        has_grown
    }

    pub(super) fn moved_with_addresses(&self) -> impl Iterator<Item = (u64, &Moved)> {
        (self.place.address..).step_by(PAIR_SIZE as usize).zip(&self.moved)
    }

    pub(super) fn thunk_for(&self, target: u64) -> Option<u64> {
        let index = self.thunks.binary_search_by_key(&target, |thunk| thunk.target).ok()?;
        Some(self.place.address + u64::from(self.thunks[index].offset))
    }

    fn pad_address(&self, index: usize) -> u64 {
        self.place.address + (self.moved.len() + index) as u64 * PAIR_SIZE
    }

    /// `relocated` gives the final form of a moved instruction. Fails with a target that its landing pad cannot reach.
    pub fn write(
        &self,
        all: &[Self],
        veneers: &Veneers,
        out: &mut [u8],
        mut relocated: impl FnMut(&Moved) -> Instruction,
    ) -> Result<(), u64> {
        let moved = self.moved.iter().map(|moved| (relocated(moved), moved.place.address + INSTRUCTION_SIZE));
        let pairs = moved.chain(self.pads.iter().map(|&target| (veneers.pad, target)));
        for ((first, target), offset) in pairs.zip((0..).step_by(PAIR_SIZE as usize)) {
            let jump = (veneers.jump)(self.place.address + offset + INSTRUCTION_SIZE, target).ok_or(target)?;
            out[offset as usize..][..PAIR_SIZE as usize].copy_from_slice([first, jump].as_flattened());
        }
        for thunk in &self.thunks {
            let pad = thunk.pad_island.map(|island| &all[island as usize]);
            let pad = pad.map(|island| island.pad_address(island.pads.partition_point(|&other| other < thunk.target)));
            let out = &mut out[thunk.offset as usize..][..thunk.size as usize];
            (veneers.write_thunk)(out, self.place.address + u64::from(thunk.offset), pad.unwrap_or(thunk.target));
        }
        Ok(())
    }
}
