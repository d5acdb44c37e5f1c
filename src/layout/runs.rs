//! Packing each object's live sections into runs: neighbours in one slot, with fixed distances between them.
//!
//! A run starts with its most strictly aligned section. So placing runs one after another gives every section exactly
//! the address that placing sections one after another would.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

use super::sorting::Sorting;
use super::{Content, Part};
use crate::diagnostic::Result;
use crate::eh_frame::{CompactFrames, Frames};
use crate::elf::{self, SectionType, ShdrFields};
use crate::icf::Folds;
use crate::live::Live;
use crate::merge::Merged;
use crate::sections::placement::Slot;
use crate::sections::{Contents, Kind, Section, SectionId, Traits};
use crate::symbols::Program;
use crate::sys::cpu::prefetch;
use crate::{parallel, trace};

/// A run of several sections is at most this long, so that it is a fair share of a block of output.
const LONGEST_RUN: u64 = 128 << 10;

/// What reaches the output, of all that the inputs hold.
pub struct Kept<'a> {
    pub live: Live,
    pub merged: Merged,
    pub folds: Folds,
    pub frames: &'a Frames,
    pub compact_frames: CompactFrames,
}

impl Kept<'_> {
    #[inline]
    pub fn has(&self, id: SectionId) -> bool {
        self.live.has(id) && !self.folds.has(id)
    }

    /// The section's size in the output.
    #[inline]
    pub fn size(&self, file: usize, section: &Section) -> u64 {
        match section.kind {
            Kind::Mergeable => self.merged.size(self.merged.index(file, section)),
            Kind::EhFrame => self.compact_frames.table_size(file, section.ordinal),
            Kind::Plain | Kind::Unused => section.size(),
        }
    }
}

pub struct Runs {
    pub objects: Vec<ObjectRuns>,
    /// By section: one more than its run's ID, and its offset in the run. Zero if it is not in the output.
    positions: Vec<AtomicU64>,
    count: usize,
    pub(super) has_link_order: bool,
    pub(super) sorting: Sorting,
}

#[derive(Default)]
pub struct ObjectRuns {
    pub runs: Vec<Run>,
    /// Section IDs, run by run.
    members: Vec<SectionId>,
    /// IDs follow arrival, and only index tables.
    first_id: u32,
    has_link_order: bool,
}

#[derive(Clone)]
pub struct Run {
    pub slot: Slot,
    members: Range<u32>,
    pub size: u64,
    pub align_log2: u8,
    /// Those of any member, and those of all.
    pub any_traits: Traits,
    pub all_traits: Traits,
    /// The first member's, but never `SHT_NOBITS` if another has bytes.
    pub kind: SectionType,
    pub entry_size: u32,
}

#[derive(Debug, Clone, Copy)]
pub struct Position {
    pub run: usize,
    pub offset: u64,
}

/// One thread's working space.
#[derive(Default)]
struct Packer {
    /// By slot: the index of the run that is being filled, if that run is the current object's and has this slot.
    open: Vec<u32>,
    runs: Vec<Run>,
    /// Each section with its run's index and its offset.
    packed: Vec<(SectionId, u32, u32)>,
}

impl Runs {
    pub fn pack(program: &Program, kept: &Kept) -> Result<Self> {
        let _phase = trace::phase!("Pack sections");
        let sorting = Sorting::new(program, kept)?;
        let splits = sorting.is_active().then_some(&sorting);
        let (positions, next_id): (Vec<AtomicU64>, _) =
            (parallel::table(program.sections.id_limit()), AtomicU32::new(0));
        let detail = |file| program.detail(file);
        let objects =
            parallel::map_with("Pack object", &program.files.tasks, detail, Packer::default, |packer, file| {
                let mut runs = packer.pack(program, kept, splits, file);
                runs.first_id = next_id.fetch_add(runs.runs.len() as u32, Relaxed);
                for &(id, run, offset) in &packer.packed {
                    positions[id.index()].store(u64::from(runs.first_id + run + 1) << 32 | u64::from(offset), Relaxed);
                }
                runs
            });
        for (folded, first) in &kept.folds.pairs {
            positions[folded.index()].store(positions[first.index()].load(Relaxed), Relaxed);
        }
        let has_link_order = objects.iter().any(|object| object.has_link_order);
        Ok(Self { objects, positions, count: next_id.into_inner() as usize, has_link_order, sorting })
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn id(&self, file: u32, index: u32) -> usize {
        (self.objects[file as usize].first_id + index) as usize
    }

    #[inline]
    pub fn members(&self, file: u32, index: u32) -> &[SectionId] {
        let object = &self.objects[file as usize];
        let members = &object.runs[index as usize].members;
        &object.members[members.start as usize..members.end as usize]
    }

    #[inline(always)]
    pub fn prefetch(&self, id: SectionId) {
        self.positions.get(id.index()).into_iter().for_each(|position| prefetch(position));
    }

    /// A folded section has the position of the one that stands in for it.
    #[inline]
    pub fn position(&self, id: SectionId) -> Option<Position> {
        let packed = self.positions.get(id.index())?.load(Relaxed);
        Some(Position { run: ((packed >> 32) as usize).checked_sub(1)?, offset: packed & u64::from(u32::MAX) })
    }

    /// The part's object and first section, if it is a run.
    pub fn first_section(&self, part: &Part) -> Option<(usize, SectionId)> {
        let Content::Run { file, index } = part.content else { return None };
        Some((file as usize, self.members(file, index)[0]))
    }

    /// For a part with a link-order section, the position of the section that it describes.
    pub fn described_by(&self, program: &Program, part: &Part) -> Option<Position> {
        let (file, id) = self.first_section(part)?;
        let sections = &program.sections.objects[file];
        self.position(sections.linked_to(&program.files.objects[file], sections.get(id))?)
    }
}

impl Packer {
    fn pack(&mut self, program: &Program, kept: &Kept, splits: Option<&Sorting>, file: usize) -> ObjectRuns {
        let runs = &mut self.runs;
        runs.clear();
        self.packed.clear();
        for (id, section) in
            program.sections.objects[file].iter().filter(|&(id, section)| kept.has(id) && section.kind != Kind::Unused)
        {
            let is_alone = section.slot == Slot::ALONE || splits.is_some_and(|it| it.isolates(id, section));
            let (size, slot) = (kept.size(file, section), section.slot.0.wrapping_add(1) as usize);
            if self.open.len() <= slot {
                self.open.resize(slot + 1, 0);
            }
            let open = runs.get_mut(self.open[slot] as usize).filter(|run| run.slot == section.slot && !is_alone);
            let offset = open.and_then(|run| run.append(section, size)).unwrap_or_else(|| {
                self.open[slot] = runs.len() as u32;
                runs.push(Run::starting_with(
                    &program.files.objects[file].elf.headers[section.header as usize],
                    section,
                    size,
                ));
                0
            });
            self.packed.push((id, self.open[slot], offset));
            if is_alone {
                self.open[slot] = u32::MAX;
            }
        }

        // So far each run's range is only a count.
        let mut start = 0;
        for run in runs.iter_mut() {
            (run.members, start) = (start..start, start + run.members.end);
        }
        let mut members = vec![SectionId::NONE; self.packed.len()];
        for &(id, run, _) in &self.packed {
            let end = &mut runs[run as usize].members.end;
            members[*end as usize] = id;
            *end += 1;
        }
        let has_link_order = runs.iter().any(|run| run.any_traits.contains(Traits::LINK_ORDER));
        ObjectRuns { runs: runs.clone(), members, first_id: 0, has_link_order }
    }
}

impl Run {
    fn starting_with(header: &elf::Shdr, section: &Section, size: u64) -> Self {
        let kind = match section.contents {
            Contents::Zeros(_) => elf::SHT_NOBITS,
            Contents::Bytes(_) if section.kind == Kind::EhFrame => elf::SHT_PROGBITS,
            Contents::Bytes(_) => header.kind(),
        };
        let Section { slot, align_log2, traits, .. } = *section;
        let entry_size = header.entry_size().try_into().unwrap_or(0);
        Self { slot, members: 0..1, size, align_log2, any_traits: traits, all_traits: traits, kind, entry_size }
    }

    /// The section's offset, if it can join.
    #[inline]
    fn append(&mut self, section: &Section, size: u64) -> Option<u32> {
        // Constructor lists and link-order sections are sorted later, one by one.
        let is_sorted = (self.any_traits | section.traits).intersects(Traits::ROOT | Traits::LINK_ORDER);
        let offset = elf::align_up(self.size, 1 << section.align_log2);
        if is_sorted || section.align_log2 > self.align_log2 || offset + size > LONGEST_RUN {
            return None;
        }
        if self.kind == elf::SHT_NOBITS && matches!(section.contents, Contents::Bytes(_)) {
            self.kind = elf::SHT_PROGBITS;
        }
        self.size = offset + size;
        self.members.end += 1;
        self.any_traits |= section.traits;
        self.all_traits &= section.traits;
        Some(offset as u32)
    }
}
