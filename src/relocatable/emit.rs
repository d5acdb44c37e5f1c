//! Rewriting an input's relocations for the output: new offsets, new symbol numbers, and new addends where the symbol
//! is a section's.

use super::{Piece, Tables};
use crate::arch::Fault;
use crate::diagnostic::{Error, Result};
use crate::eh_frame::Record;
use crate::elf::{self, Rela, RelaFields, RelocationType};
use crate::explain;
use crate::interner::BATCH;
use crate::layout::{Kept, Place};
use crate::sections::{Kind, Section, SectionId};
use crate::symbols::Class;
use crate::synthetic::{Image, State};
use crate::sys::cpu::prefetch;

/// `R_X86_64_NONE` and `R_AARCH64_NONE`.
const NONE: RelocationType = RelocationType(0);

/// The section's relocations that stay, in stretches, each with the distance that it moves within the section.
#[inline]
pub fn stretches<'a>(
    kept: &'a Kept,
    file: usize,
    section: &Section,
) -> impl Iterator<Item = (&'static [Rela], u64)> + 'a {
    let frames = &kept.frames.0[file];
    let records = (section.kind == Kind::EhFrame).then(|| kept.compact_frames.records(file, frames, section.ordinal));
    let whole = records.is_none().then_some((section.relocs, 0));
    let moved = |(record, offset): (&Record, u32)| {
        (frames.relocs(record), u64::from(offset).wrapping_sub(record.offset.into()))
    };
    whole.into_iter().chain(records.into_iter().flatten().map(moved))
}

impl Tables {
    pub fn write_relocations(&self, image: &Image, bundle: usize, mut out: &mut [Rela]) -> Result<()> {
        let (file, pieces) = (self.object_of(bundle), &self.bundles[bundle].pieces);
        for piece in &self.objects[file].pieces[pieces.start as usize..pieces.end as usize] {
            let written;
            (written, out) = out.split_at_mut(piece.relocs.len());
            self.write_piece(image, file, piece, written)?;
        }
        Ok(())
    }

    fn write_piece(&self, image: &Image, file: usize, piece: &Piece, mut out: &mut [Rela]) -> Result<()> {
        let locator = image.locator;
        for &id in locator.runs.members(file as u32, piece.run) {
            let section = image.program.sections.objects[file].get(id);
            let (start, emitter) =
                (locator.section(id).unwrap_or_default().address, Emitter { tables: self, image, file, id });
            for (relocs, distance) in stretches(locator.kept, file, section) {
                let relocs = &relocs[piece.relocs.start..];
                let written;
                (written, out) = out.split_at_mut(relocs.len().min(out.len()));
                emitter.emit(relocs, start.wrapping_add(distance), written)?;
            }
        }
        Ok(())
    }
}

/// For one input section.
struct Emitter<'a> {
    tables: &'a Tables,
    image: &'a Image<'a>,
    file: usize,
    id: SectionId,
}

impl Emitter<'_> {
    /// Fills `out` from the start of `relocs`, whose offsets count from `start`.
    fn emit(&self, relocs: &[Rela], start: u64, out: &mut [Rela]) -> Result<()> {
        let (numbers, targets) = (&self.tables.objects[self.file].numbers, &self.image.targets.0[self.file]);
        // References into mergeable sections wait, to be looked up together: that section, and the index in `out`.
        let mut waiting = Vec::new();
        for (index, (out, reloc)) in out.iter_mut().zip(relocs).enumerate() {
            prefetch(std::ptr::from_ref(reloc).wrapping_add(64));
            let (&number, target) = (numbers.get(reloc.symbol()).zip(targets.get(reloc.symbol())))
                .ok_or_else(|| self.failed(reloc, Fault::InvalidSymbol))?;
            let (offset, sum) = (start.wrapping_add(reloc.offset()), target.address.wrapping_add(reloc.addend()));
            // The cases yield numbers, not records: those would pass through the stack, which stalls the stores.
            let (kind, addend) = match self.tables.section_addresses.get((number as usize).wrapping_sub(1)) {
                Some(_) if target.state == State::Piece => {
                    waiting.push((target.mergeable(), index));
                    (reloc.kind(), sum)
                }
                Some(&base) => (reloc.kind(), sum.wrapping_sub(base)),
                None if number != 0 || matches!(target.class, Class::Null | Class::Absolute) => {
                    (reloc.kind(), reloc.addend())
                }
                None => self.without_target(reloc.kind()),
            };
            *out = elf::rela(offset, kind, number, addend);
        }
        let mut batches = waiting.chunk_by(|one, next| one.0 == next.0).flat_map(|alike| alike.chunks(BATCH));
        batches.try_for_each(|batch| self.look_up(batch, relocs, out))
    }

    /// Turns addends that are offsets in a mergeable input section into offsets in the output section.
    fn look_up(&self, batch: &[(u32, usize)], relocs: &[Rela], out: &mut [Rela]) -> Result<()> {
        let (locator, mut offsets, mut outcome) = (self.image.locator, [0; BATCH], Ok(()));
        offsets.iter_mut().zip(batch).for_each(|(offset, &(_, index))| *offset = out[index].addend());
        locator.kept.merged.locate_all(batch[0].0, &offsets[..batch.len()], |at, home| {
            let out = &mut out[batch[at].1];
            match home.map(|home| locator.home(home)) {
                Some(Place { address, section: number }) => {
                    let addend = address.wrapping_sub(self.tables.section_addresses[number as usize - 1]);
                    *out = elf::rela(out.offset(), out.kind(), number, addend);
                }
                None if locator.program.sections.get(self.id).is_alloc() => {
                    outcome = Err(self.failed(&relocs[batch[at].1], Fault::OutsidePieces));
                }
                None => {
                    let (kind, addend) = self.without_target(out.kind());
                    *out = elf::rela(out.offset(), kind, 0, addend);
                }
            }
        });
        outcome
    }

    /// The type and addend of a relocation whose symbol is gone.
    #[cold]
    fn without_target(&self, kind: RelocationType) -> (RelocationType, u64) {
        let program = self.image.program;
        match program.sections.get(self.id).name(&program.files.objects[self.file]) {
            // Two zeros would end a list early.
            b".debug_loc" | b".debug_ranges" => (kind, 1),
            _ => (NONE, 0),
        }
    }

    #[cold]
    fn failed(&self, reloc: &Rela, fault: Fault) -> Error {
        explain::relocation_fault(self.image.program, self.id, reloc, fault)
    }
}
