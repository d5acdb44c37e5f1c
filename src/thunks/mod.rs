//! Code that the linker puts between input sections, for processors whose branches have a short reach.
//!
//! An island holds three kinds of thing for the code around it:
//!
//! ```text
//! a moved instruction    ldr ...; b back        takes an instruction out of a sequence that has an erratum
//! a landing pad          bti c; b function      lets a distant thunk reach a function that has no pad
//! a thunk                adrp; add; br          takes a branch to a target that is out of its reach
//! ```
//!
//! What an island holds depends on addresses, and addresses depend on its size. So each layout is surveyed, and is final
//! once everything fits. Islands only grow, and by more than they must, so the second layout is nearly always the last.

mod branches;
mod errata;
mod island;

pub use errata::Moved;
pub use island::Island;

use crate::arch::{INSTRUCTION_SIZE, Instruction, Veneers};
use crate::diagnostic::Result;
use crate::layout::{self, Content, Layout, Locator, Place};
use crate::reloc::Decisions;
use crate::sections::Traits;
use crate::symbols::{Bindings, Program};
use crate::trace::{self, Detail};
use crate::{error, parallel};

/// How much code one task surveys.
const STRETCH_SIZE: u64 = 1 << 20;

#[derive(Default)]
pub struct Thunks {
    /// By output section and address. There are none until one is needed, and then most are empty.
    pub islands: Vec<Island>,
    /// The branches that replace moved instructions, by offset in the file.
    detours: Vec<(u64, Instruction)>,
    hazards: errata::Known,
}

/// What a survey reads.
pub struct Survey<'a> {
    pub locator: &'a Locator<'a>,
    pub bindings: &'a Bindings,
    pub decisions: &'a Decisions,
    /// The control-flow protections that the output claims.
    pub features: u32,
    /// The PLT entry of an object's symbol, if it has one.
    pub plt_entry: &'a (dyn Fn(usize, usize) -> Option<Place> + Sync),
}

/// Neighbouring parts of an executable section.
struct Stretch<'a> {
    /// The section's number, and its address.
    section: u32,
    base: u64,
    parts: &'a [layout::Part],
}

impl Thunks {
    /// The islands that layout must make room for.
    pub fn requests(&self) -> Vec<layout::Island> {
        self.islands.iter().map(Island::request).collect()
    }

    pub fn islands_in_use(&self) -> impl Iterator<Item = u32> {
        self.islands.iter().zip(0..).filter(|(island, _)| island.request().size != 0).map(|(_, index)| index)
    }

    /// Fills the islands for this layout, and says whether any now needs more room than it has.
    pub fn fill(&mut self, veneers: &Veneers, survey: &Survey) -> bool {
        let (program, layout) = (survey.locator.program, survey.locator.layout);
        let (errata, targets) = ((veneers.errata)(program.config), branches::extent_of_targets(survey.locator));
        let is_all_in_reach = targets.end - targets.start < veneers.reach;
        if errata.is_empty() && is_all_in_reach && self.islands.is_empty() {
            return false;
        }
        let _phase = trace::phase!("Create thunks");
        let stretches = stretches(layout);
        let moved = self.hazards.find(&errata, survey, &stretches);
        if is_all_in_reach && moved.is_empty() && self.islands.is_empty() {
            return false;
        }
        if self.islands.is_empty() {
            self.islands = island::choose_sites(survey.locator, veneers);
        }
        self.islands.iter_mut().zip(&layout.islands).for_each(|(island, &place)| island.reset(place));
        for moved in moved {
            let island = self.serving(moved.place, veneers).expect("a section with code has an island");
            self.islands[island].moved.push(moved);
        }
        if !is_all_in_reach {
            let find = |index| branches::find_far(self, veneers, survey, &stretches[index], &targets);
            for far in parallel::map("Find far branches", stretches.len(), |_| Detail::None, find).into_iter().flatten()
            {
                self.islands[far.island as usize].add_thunk(far.target, far.pad_island);
                far.pad_island.into_iter().for_each(|island| self.islands[island as usize].pads.push(far.target));
            }
        }
        let is_pic = program.mode.is_pic || program.config.pic_veneer;
        let pack = |_, island: &mut Island| island.pack(veneers, is_pic);
        let grew = parallel::map_items("Pack island", self.islands.iter_mut().collect(), |_| Detail::None, pack);
        let has_grown = grew.contains(&true);
        if !has_grown && layout.islands.is_empty() {
            self.islands.clear();
        }
        has_grown
    }

    /// Takes note of the final layout, whose sections may have new indices and offsets.
    pub fn settle(&mut self, program: &Program, layout: &Layout) -> Result<()> {
        let Some(veneers) = program.files.arch.veneers else { return Ok(()) };
        for (island, place) in self.islands.iter_mut().zip(&layout.islands) {
            island.place.section = place.section;
            for (address, moved) in island.moved_with_addresses() {
                let from = moved.place.address;
                let jump =
                    (veneers.jump)(from, address).filter(|_| veneers.reaches(address, from)).ok_or_else(|| {
                        let object = &program.files.objects[program.sections.owner(moved.section)];
                        error!("{}: a section is too large for a processor's erratum to be worked around", object.file)
                    })?;
                let section = &layout.sections[place.section as usize - 1];
                self.detours.push((section.offset + (from - section.address), jump));
            }
        }
        self.detours.sort_unstable();
        Ok(())
    }

    /// The index of the island that code at `place` uses: the next one, unless that is far and the last one is nearer.
    fn serving(&self, place: Place, veneers: &Veneers) -> Option<usize> {
        let key = |place: Place| (place.section, place.address);
        let next = self.islands.partition_point(|island| key(island.place) <= key(place));
        let distance = |index: usize| {
            let island = self.islands.get(index).filter(|island| island.place.section == place.section)?;
            Some((island.place.address.abs_diff(place.address), index))
        };
        let near = distance(next).filter(|&(distance, _)| distance <= island::spacing(veneers));
        near.or_else(|| [next, next.wrapping_sub(1)].into_iter().filter_map(distance).min()).map(|(_, index)| index)
    }

    /// The address of the thunk that takes a branch at `place` to `target`.
    pub fn find(&self, veneers: &Veneers, place: Place, target: u64) -> Option<u64> {
        self.islands[self.serving(place, veneers)?].thunk_for(target)
    }

    /// Puts the branches to moved instructions into the bytes at this offset in the file.
    #[inline]
    pub fn write_detours(&self, start: u64, bytes: &mut [u8]) {
        let (first, end) =
            (self.detours.partition_point(|detour| detour.0 + INSTRUCTION_SIZE <= start), start + bytes.len() as u64);
        for &(offset, jump) in self.detours[first..].iter().take_while(|detour| detour.0 < end) {
            for (offset, byte) in (offset..).zip(jump).filter(|(offset, _)| (start..end).contains(offset)) {
                bytes[(offset - start) as usize] = byte;
            }
        }
    }
}

fn code_sections(layout: &Layout) -> impl Iterator<Item = (u32, &layout::OutputSection)> {
    layout
        .numbered()
        .filter(|(_, section)| section.traits.contains(Traits::ALLOC | Traits::EXECUTE) && section.has_bytes())
}

fn stretches(layout: &Layout) -> Vec<Stretch<'_>> {
    let mut stretches = Vec::new();
    for (index, section) in code_sections(layout) {
        let mut rest = &section.parts[..];
        while let Some(first) = rest.first() {
            let parts;
            (parts, rest) = rest.split_at(rest.partition_point(|part| part.offset - first.offset < STRETCH_SIZE));
            stretches.push(Stretch { section: index, base: section.address, parts });
        }
    }
    stretches
}

/// A run's object, index and addresses.
type PlacedRun = (u32, u32, std::ops::Range<u64>);

impl Stretch<'_> {
    fn runs(&self) -> impl Iterator<Item = PlacedRun> {
        self.parts.iter().filter_map(|part| {
            let Content::Run { file, index } = part.content else { return None };
            Some((file, index, self.base + part.offset..self.base + part.offset + part.size))
        })
    }
}
