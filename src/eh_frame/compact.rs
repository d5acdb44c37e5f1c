//! Which records stay, and where in their table they end up.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::{Frames, ObjectFrames, Record};
use crate::elf::RelaFields;
use crate::interner::{Interner, Table};
use crate::sections::SectionId;
use crate::symbols::Program;
use crate::{parallel, trace};

const DROPPED: u32 = u32::MAX;

pub struct CompactFrames {
    objects: Vec<Compact>,
    /// By the ID of a distinct CIE: its table's section, and its offset there.
    cie_homes: Vec<AtomicU64>,
    pub fde_count: usize,
}

struct Compact {
    /// For each record.
    offsets: Vec<u32>,
    /// For each CIE; zero if no live FDE uses it.
    cie_ids: Vec<u32>,
    /// For each table.
    sizes: Vec<u32>,
    fde_count: usize,
}

pub fn compact(program: &Program, frames: &Frames, is_kept: impl Fn(SectionId) -> bool + Sync) -> CompactFrames {
    let _phase = trace::phase!("Compact unwind tables");
    let interner = Interner::new(256);
    let chosen = program
        .map_objects("Choose unwind records", |file| choose(file, program, &frames.0[file], &interner, &is_kept));
    let distinct = interner.finish();
    let cie_homes: Vec<AtomicU64> = bytemuck::zeroed_vec(distinct.id_limit());
    let objects = parallel::map_items(
        "Place unwind records",
        chosen,
        |file| program.detail(file),
        |file, mut compact| {
            compact.place(file, &frames.0[file], &distinct, &cie_homes);
            compact
        },
    );
    CompactFrames { fde_count: objects.iter().map(|object| object.fde_count).sum(), objects, cie_homes }
}

fn choose(
    file: usize,
    program: &Program,
    frames: &ObjectFrames,
    interner: &Interner,
    is_kept: impl Fn(SectionId) -> bool,
) -> Compact {
    let (mut cie_ids, mut fde_count) = (vec![0; frames.cies.len()], 0);
    let keep = |record: &Record| {
        if !record.function.is_some() || !is_kept(record.function) {
            return DROPPED;
        }
        let id = &mut cie_ids[record.cie as usize];
        if *id == 0 {
            let key = identity(program, file, frames, frames.cie_of(record));
            *id = interner.writer().intern_one(key, file as u32);
        }
        fde_count += 1;
        0
    };
    let offsets = frames.records.iter().map(keep).collect();
    Compact { offsets, cie_ids, sizes: Vec::new(), fde_count }
}

/// Equal for two CIEs if they will be equal once they are relocated, and will be laid out in input order. An FDE can
/// only point backwards, and a script may put one rule's tables, or one file's, before another's.
fn identity(program: &Program, file: usize, frames: &ObjectFrames, cie: &Record) -> &'static [u8] {
    let slot = program.sections.get(frames.tables[cie.table as usize].section).slot;
    let rule = program.sections.placement.rule(slot);
    if cie.relocs.is_empty() && rule.is_none() {
        return frames.bytes(cie);
    }
    let (object, mut key) = (&program.files.objects[file], frames.bytes(cie).to_vec());
    if let Some(rule) = rule {
        let sorted_file = if rule.inputs.sort_files { file as u32 } else { u32::MAX };
        key.extend_from_slice(bytemuck::bytes_of(&[slot.0, sorted_file]));
    }
    for reloc in frames.relocs(cie) {
        let target =
            object.id(reloc.symbol()).map_or([file as u64, reloc.symbol() as u64], |id| [u64::MAX, id.0.into()]);
        let words =
            [reloc.offset() - u64::from(cie.offset), reloc.kind().0.into(), reloc.addend(), target[0], target[1]];
        key.extend_from_slice(bytemuck::bytes_of(&words));
    }
    key.leak()
}

impl Compact {
    fn place(&mut self, file: usize, frames: &ObjectFrames, distinct: &Table, cie_homes: &[AtomicU64]) {
        for table in &frames.tables {
            let mut size = 0;
            for (record, offset) in
                frames.records[table.records.clone()].iter().zip(&mut self.offsets[table.records.clone()])
            {
                if !record.function.is_some() {
                    let id = self.cie_ids[record.cie as usize];
                    if id == 0 || distinct.owner(id) as usize != file || cie_homes[id as usize].load(Relaxed) != 0 {
                        continue;
                    }
                    cie_homes[id as usize].store(u64::from(!table.section.0) << 32 | u64::from(size), Relaxed);
                } else if *offset == DROPPED {
                    continue;
                }
                *offset = size;
                size += record.size;
            }
            self.sizes.push(size);
        }
    }
}

impl CompactFrames {
    pub fn table_size(&self, file: usize, table: u32) -> u64 {
        self.objects[file].sizes[table as usize].into()
    }

    /// The records of one of an object's tables that stay, with their new offsets.
    #[inline]
    pub fn records<'a>(
        &'a self,
        file: usize,
        frames: &'a ObjectFrames,
        table: u32,
    ) -> impl Iterator<Item = (&'a Record, u32)> {
        let range = frames.tables[table as usize].records.clone();
        let offsets = self.objects[file].offsets[range.clone()].iter().copied();
        frames.records[range].iter().zip(offsets).filter(|&(_, offset)| offset != DROPPED)
    }

    /// Where an offset in a table ends up, if its record stays.
    pub fn map_offset(&self, file: usize, frames: &ObjectFrames, table: u32, offset: u64) -> Option<u64> {
        let range = frames.tables[table as usize].records.clone();
        let index = range.start
            + frames.records[range].partition_point(|record| u64::from(record.offset) <= offset).checked_sub(1)?;
        let (within, new_offset) =
            (offset - u64::from(frames.records[index].offset), self.objects[file].offsets[index]);
        (new_offset != DROPPED && within < frames.records[index].size.into()).then(|| u64::from(new_offset) + within)
    }

    /// The one copy of an FDE's CIE.
    #[inline]
    pub fn cie_home(&self, file: usize, fde: &Record) -> (SectionId, u64) {
        let home = self.cie_homes[self.objects[file].cie_ids[fde.cie as usize] as usize].load(Relaxed);
        (SectionId(!(home >> 32) as u32), home & u64::from(u32::MAX))
    }
}
